#include "python/import/stubs.hpp"

#include "python/eval/frame.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace lint::python {
namespace {

bool lists(std::string_view names, std::string_view name) {
    return names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

/// This spares running a stub whose module is asked only for native names.
bool mayHave(const EmbeddedFile* stub, std::string_view name) {
    return defines(stub, name) || (stub != nullptr && (lists(stub->imported, name) || lists(stub->imported, "*")));
}

class Stub {
public:
    Stub(std::string name, const EmbeddedFile* file, Module::Provider rest)
        : name_(std::move(name)), file_(file), rest_(std::move(rest)) {}

    std::optional<Value> operator()(Interpreter& in, std::string_view member) {
        if (globals_ == nullptr && mayHave(file_, member))
            run(in);
        if (const Dict::Entry* entry = globals_ != nullptr ? globals_->find(member) : nullptr)
            return entry->value.at(in.now.span);
        return rest_ ? rest_(in, member) : std::nullopt;
    }

private:
    void run(Interpreter& in) {
        const Scoped position(in.now, in.now);
        in.now.span = {};
        ++in.now.handlers; // A failure here is ours, and no fault of the config.
        const Scoped doubts(in.doubts, in.doubts);
        in.restoreLater(globals_);
        globals_ = in.makeNamespace().dict();
        // The real classes and functions lie in other modules than their stubs.
        globals_->set(in, "__name__", in.unmodelled("the module of a library's class").ofKind(Value::Kind::Str));
        Frame(in, *globals_, nullptr).runModule(in.importer->stubCode(name_, file_->tree));
    }

    std::string name_;
    const EmbeddedFile* file_;
    Module::Provider rest_;
    Dict* globals_ = nullptr;
};

} // namespace

const EmbeddedFile* findStub(std::span<const EmbeddedFile> files, std::string_view module) {
    std::string stem(module);
    std::ranges::replace(stem, '.', '/');
    for (const EmbeddedFile& file : files) {
        const std::string_view rest = file.path.starts_with(stem) ? file.path.substr(stem.size()) : "";
        if (rest == ".py" || rest == "/__init__.py")
            return &file;
    }
    return nullptr;
}

bool defines(const EmbeddedFile* stub, std::string_view name) {
    return stub != nullptr && lists(stub->defined, name);
}

Value makeStubModule(Interpreter& in, std::string name, const EmbeddedFile* stub, Module::Provider rest) {
    Stub provider(name, stub, std::move(rest));
    return in.make<Module>(in, std::move(name), std::move(provider));
}

} // namespace lint::python
