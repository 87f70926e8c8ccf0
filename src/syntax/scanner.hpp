#pragma once

#include "syntax/sketch.hpp"

namespace lint::syntax {

/// Makes the checks of CPython's tokenizer, which tree-sitter leaves out: characters, indentation and brackets.
/// Throws `SyntaxError`.
///
/// Returns the text for tree-sitter, with every token at its old offset and nothing left that the grammar gets
/// wrong: a logical line is one line without comments, and strings and misread soft keywords are plain names.
/// A bare expression is scanned as if it stood in brackets.
/// With `sketches`, which it fills, a run of such functions becomes one name, and so does the body of any other.
std::string scan(const Code& code, bool isExpression, std::vector<Sketch>* sketches = nullptr);

} // namespace lint::syntax
