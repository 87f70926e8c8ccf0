#include "python/import/importer.hpp"
#include "python/stdlib/library.hpp"
#include "text/paths.hpp"

#include <filesystem>

namespace lint::python {
namespace {

/// Where the last part of a path begins.
std::size_t nameStart(const std::string& path) {
    return path.rfind('/') + 1;
}

Value folder(Call& call) {
    const std::string head = call.text(0).substr(0, nameStart(call.text(0)));
    const std::size_t last = head.find_last_not_of('/');
    return call.in.makeStr(last == std::string::npos ? head : head.substr(0, last + 1));
}

Value lastPart(Call& call) {
    return call.in.makeStr(call.text(0).substr(nameStart(call.text(0))));
}

Value splitExtension(Call& call) {
    const std::string& path = call.text(0);
    const std::size_t dot = path.rfind('.');
    const bool hasOne = dot != std::string::npos && dot > path.find_first_not_of('.', nameStart(path));
    return call.in.makeTuple(
        {call.in.makeStr(path.substr(0, hasOne ? dot : path.size())), call.in.makeStr(hasOne ? path.substr(dot) : "")});
}

Value join(Call& call) {
    std::string path = call.text(0);
    for (const Value& part : call.rest) {
        if (!known(part).isStr())
            giveUp(call.in, "a path with " + part.brief());
        if (part.asStr().starts_with('/'))
            path.clear();
        path += (path.empty() || path.ends_with('/') ? "" : "/") + part.asStr();
        call.in.checkStringSize(path.size());
    }
    return call.in.makeStr(std::move(path));
}

Value normalised(Call& call) {
    std::string path = std::filesystem::path(call.text(0)).lexically_normal().generic_string();
    if (path.size() > 1 && path.ends_with('/'))
        path.pop_back();
    return call.in.makeStr(path.empty() ? "." : path);
}

Value absolute(Call& call) {
    return call.in.makeStr(absolutePath(call.text(0), call.in.importer->files().workingFolder()));
}

constexpr Native functions[]{
    {"dirname", "p", folder},
    {"basename", "p", lastPart},
    {"split", "p",
     [](Call& call) {
         return call.in.makeTuple({folder(call), lastPart(call)});
     }},
    {"splitext", "p", splitExtension},
    {"join", "a *parts", join},
    {"normpath", "path", normalised},
    {"abspath", "path", absolute},
    {"realpath", "filename ...", absolute},
    {"isabs", "s", [](Call& call) { return Value::ofBool(call.text(0).starts_with('/')); }},
};

} // namespace

std::span<const Native> pathFunctions() {
    return functions;
}

} // namespace lint::python
