// The shortcuts of parsing give the tree that tree-sitter gives for the whole text, and packing loses nothing.
#include "catch.hpp"
#include "syntax/parts.hpp"
#include "syntax/tree_store.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

using lint::syntax::Node;
using lint::syntax::Tree;

/// The project's own Python, and that of RETURNN's frontend where scripts/test.sh has installed it.
std::vector<std::pair<std::string, std::string>> pythonFiles() {
    std::vector<std::pair<std::string, std::string>> files;
    for (const char* folder : {"src", "samples", "python", "build/returnn/1.20250701.140328/returnn/frontend"}) {
        std::error_code absent;
        for (const auto& entry :
             std::filesystem::recursive_directory_iterator(std::filesystem::path(PROJECT_ROOT) / folder, absent)) {
            if (entry.path().extension() != ".py" && entry.path().extension() != ".config")
                continue;
            std::stringstream text;
            text << std::ifstream(entry.path()).rdbuf();
            files.emplace_back(entry.path(), text.str());
        }
    }
    return files;
}

/// Each node on a line, with postponed functions in their places.
void describeTree(const Node* node, std::ostream& out) {
    if (node != nullptr && node->kind == lint::syntax::Kind::Function && lint::syntax::bodyOf(*node).isPostponed)
        node = lint::syntax::bodyOf(*node).postponed->function();
    if (node == nullptr) {
        out << "null\n";
        return;
    }
    out << static_cast<int>(node->kind) << ' ' << static_cast<int>(node->op) << ' ' << node->span.begin << ' '
        << node->children.size() << ' ' << (node->text != nullptr ? node->text->text : "");
    if (node->kind == lint::syntax::Kind::Name)
        out << ' ' << node->binding.slot << ' ' << node->binding.depth << node->binding.inClass << node->binding.stores;
    else if (node->kind == lint::syntax::Kind::Int)
        out << ' ' << node->integer;
    out << '\n';
    for (const Node* child : node->children)
        describeTree(child, out);
}

std::string described(const Tree& tree) {
    std::ostringstream out;
    describeTree(tree.module().body, out);
    return out.str();
}

} // namespace

TEST_CASE("quick parsing and packing give the plain tree") {
    lint::syntax::PieceCache pieces;
    for (const auto& [path, text] : pythonFiles()) {
        for (const lint::FileId file : {lint::FileId{1}, lint::firstLibraryFile}) {
            INFO(path << " as file " << file);
            const lint::Span span{file, 0, static_cast<std::uint32_t>(text.size())};
            const Tree plain(text, span, "", nullptr, Tree::Parsing::Plain);
            Tree quick(text, span, "", &pieces);
            if (plain.module().error)
                continue;
            const std::string expected = described(plain);
            const Tree outline(text, span, quick.packIfGrown().value(), nullptr);
            CHECK((described(outline) == expected));
            CHECK((described(quick) == expected));
            // Without its text, it has only the bytes to go by.
            if (const auto whole = quick.packIfGrown())
                CHECK((described(Tree("", span, *whole, nullptr)) == expected));
        }
    }
}

TEST_CASE("packed bytes that are cut short give way to the text") {
    const std::string text = "def f(a, b=2.5):\n    return [a + c for c in b]\n";
    const lint::Span span{1, 0, static_cast<std::uint32_t>(text.size())};
    Tree tree(text, span, "", nullptr);
    const std::string packed = tree.packIfGrown().value();
    for (std::size_t size = 0; size <= packed.size(); ++size)
        CHECK(described(Tree(text, span, packed.substr(0, size), nullptr)) == described(tree));
}
