// Any text is either read as settings, whose patterns can then be matched, or refused with an `Error`.
#include "project/settings.hpp"
#include "fuzz.hpp"
#include "project/disk.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace lint;
    for (const char* path : {"/project/returnn-lint.toml", "/project/pyproject.toml"}) {
        try {
            if (const auto settings = project::parseSettings(test::textOf(data, size), path)) {
                constexpr std::string_view config = "/project/work/a/b/c/d/output/returnn.config";
                settings->includes(config);
                settings->excludes(config);
                settings->enables("internal-error", config);
            }
        } catch (const project::Error& error) {
            test::require(std::string_view(error.what()).starts_with(path));
        }
    }
    return 0;
}
