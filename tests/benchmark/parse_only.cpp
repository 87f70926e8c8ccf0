// Reads and parses the files that it is given, and does nothing else: the floor for the time of `check`.
#include <tree_sitter/api.h>

#include <cstdint>
#include <fstream>
#include <sstream>

extern "C" const TSLanguage* tree_sitter_python();

int main(int count, char** arguments) {
    TSParser* parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_python());
    for (int at = 1; at < count; ++at) {
        std::ostringstream content;
        content << std::ifstream(arguments[at]).rdbuf();
        const std::string_view text = content.view();
        ts_tree_delete(ts_parser_parse_string(parser, nullptr, text.data(), static_cast<std::uint32_t>(text.size())));
    }
    ts_parser_delete(parser);
}
