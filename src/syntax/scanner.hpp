#pragma once

#include "syntax/parse.hpp"

namespace lint::syntax {

/// Makes the checks of CPython's tokenizer, which tree-sitter leaves out: characters, indentation and brackets.
/// Throws `SyntaxError`.
///
/// Returns the text for tree-sitter, with every token at its old offset and nothing left that the grammar gets
/// wrong: a logical line is one line without comments, and strings and misread soft keywords are plain names.
/// A bare expression is scanned as if it stood in brackets.
/// With `skipsBodies`, the body of a function becomes one name.
std::string scan(const Code& code, bool isExpression, bool skipsBodies = false);

} // namespace lint::syntax
