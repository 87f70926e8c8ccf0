#include "syntax/shortened.hpp"

#include "syntax/literals.hpp"
#include "syntax/parse.hpp"

#include <algorithm>

namespace lint::syntax {
namespace {

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// `line` begins with `def`, and is a whole logical line.
void blankSignature(std::span<char> line) {
    int depth = 0;
    bool isInType = false;
    bool isInResult = false;
    for (char& c : line) {
        depth += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
        if (depth == 0 && c == ':')
            return;
        isInResult = isInResult || (depth == 0 && c == '-');
        isInType = depth > 0 && (isInType ? depth > 1 || (c != ',' && c != '=') : depth == 1 && c == ':');
        if (isInType || isInResult)
            c = ' ';
    }
}

} // namespace

Shortened::Shortened(std::string_view masked, std::string_view written) : masked_(masked), written_(written) {
    for (std::size_t begin = 0; begin < masked.size();) {
        const std::size_t end = std::min(masked.find('\n', begin), masked.size());
        addLine(begin, end);
        begin = end + 1;
    }
    ranges_.emplace_back(masked.size(), masked.size());
}

void Shortened::addLine(std::size_t begin, std::size_t end) {
    const std::string_view line = masked_.substr(begin, end - begin);
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent == std::string_view::npos)
        return;
    copy(begin, begin + indent);
    // There a dotted name is no attribute.
    const bool joinsDots = !has(line, "import") && !has(line, "case");
    const std::size_t last = begin + line.find_last_not_of(' ') + 1;
    for (std::size_t at = begin + indent, next = 0; at < last; at = next) {
        const char c = masked_[at];
        next = c == ' ' ? masked_.find_first_not_of(' ', at) : std::max(wordEnd(at), at + 1);
        if (c == ' ') {
            add(' ', at, next);
        } else if (!isPlainName(at, next)) {
            copy(at, next);
        } else {
            const bool followsDot = text_.ends_with('.') || text_.ends_with(". ");
            next = joinsDots && !followsDot && isNameByte(written_[next - 1]) ? dottedEnd(next) : next;
            add(next == at + 1 ? c : 'x', at, next);
        }
    }
    add('\n', last, last);
}

std::size_t Shortened::wordEnd(std::size_t at) const {
    const bool isNumber = at < masked_.size() && isDigit(masked_[at]);
    at = nameBytes.skip(masked_, at);
    while (isNumber && at < masked_.size() && masked_[at] == '.')
        at = nameBytes.skip(masked_, at + 1);
    return at;
}

std::size_t Shortened::dottedEnd(std::size_t end) const {
    for (int parts = 1; parts < mostNameParts && end < masked_.size() && masked_[end] == '.'; ++parts) {
        const std::size_t next = wordEnd(end + 1);
        if (!isPlainName(end + 1, next) || !isNameByte(written_[next - 1]))
            break;
        end = next;
    }
    return end;
}

/// The grammar treats it like any other name.
bool Shortened::isPlainName(std::size_t begin, std::size_t end) const {
    const std::string_view word = masked_.substr(begin, end - begin);
    if (word.empty() || !isNameByte(word[0]) || isDigit(word[0]))
        return false;
    return !isKeyword(word) && word != "match" && word != "case" && word != "type" && word != "__future__" &&
           (!isNameByte(written_[end - 1]) || asciiNameBytes.skip(word, 0) == word.size());
}

void Shortened::add(char letter, std::size_t begin, std::size_t end) {
    text_ += letter;
    ranges_.emplace_back(begin, end);
}

void Shortened::copy(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at)
        add(masked_[at], at, at + 1);
}

void blankAnnotations(std::string& masked) {
    for (std::size_t begin = 0; begin < masked.size();) {
        const std::size_t end = std::min(masked.find('\n', begin), masked.size());
        const std::string_view line = std::string_view(masked).substr(begin, end - begin);
        const std::string_view code = line.substr(blanks.skip(line, 0));
        // A lambda and a type parameter have colons of their own.
        if (code.starts_with("def ") && code.find('(') < code.find('[') && !has(code, "lambda"))
            blankSignature(std::span(masked).subspan(begin, line.size()));
        begin = end + 1;
    }
}

} // namespace lint::syntax
