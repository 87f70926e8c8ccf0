#include "solver/formula.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace lint::solver {
namespace {

constexpr std::size_t longestText = 600;
constexpr std::size_t mostOperands = 7;

int precedenceOf(const Formula& formula) {
    return formula.parts.empty() ? 2 : formula.text == "+" || formula.text == "-" ? 0 : 1;
}

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) {}

    std::optional<Formula> whole() {
        auto formula = chain(0);
        skipSpace();
        return rest_.empty() ? formula : std::nullopt;
    }

private:
    void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool take(std::string_view token) {
        skipSpace();
        const bool found = rest_.starts_with(token);
        rest_.remove_prefix(found ? token.size() : 0);
        return found;
    }

    std::string takeOperator(int precedence) {
        for (const char* op : precedence == 0 ? std::vector{"+", "-"} : std::vector{"//", "/", "*"}) {
            if (take(op))
                return op;
        }
        return {};
    }

    std::optional<Formula> chain(int precedence) {
        if (precedence == 2)
            return operand();
        auto left = chain(precedence + 1);
        while (left) {
            std::string op = takeOperator(precedence);
            if (op.empty())
                break;
            auto right = chain(precedence + 1);
            left = right ? std::optional(Formula{std::move(op), {std::move(*left), std::move(*right)}}) : std::nullopt;
        }
        return left;
    }

    std::optional<Formula> operand() {
        if (take("(")) {
            auto inner = chain(0);
            if (!inner || !take(")"))
                return std::nullopt;
            inner->bracketed = true;
            return inner;
        }
        Formula leaf{take("-") ? "-" : ""};
        const auto inWord = [](char c) {
            return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == ':' || c == '.';
        };
        for (skipSpace(); !rest_.empty() && inWord(rest_[0]); rest_.remove_prefix(1))
            leaf.text += rest_[0];
        return leaf.text.empty() || (leaf.text[0] == '-' && !leaf.number()) ? std::nullopt : std::optional(leaf);
    }

    std::string_view rest_;
};

/// Operands at the even places, operators between them.
void flatten(const Formula& formula, bool top, std::vector<Formula>& row) {
    if (formula.parts.empty() || (formula.bracketed && !top)) {
        row.push_back(formula);
        return;
    }
    flatten(formula.parts[0], false, row);
    row.push_back({formula.text});
    flatten(formula.parts[1], false, row);
}

std::vector<Formula> groupings(const std::vector<Formula>& row, std::size_t first, std::size_t last) {
    if (first == last)
        return {row[first]};
    std::vector<Formula> all;
    for (std::size_t op = last - 1; op > first && op < last; op -= 2) {
        for (const Formula& left : groupings(row, first, op - 1)) {
            for (const Formula& right : groupings(row, op + 1, last))
                all.push_back({row[op].text, {left, right}});
        }
    }
    return all;
}

} // namespace

std::optional<std::int64_t> Formula::number() const {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string Formula::source() const {
    if (parts.empty())
        return text;
    const auto operand = [](const Formula& part, bool needsBrackets) {
        return needsBrackets ? "(" + part.source() + ")" : part.source();
    };
    return operand(parts[0], precedenceOf(parts[0]) < precedenceOf(*this)) + " " + text + " " +
           operand(parts[1], precedenceOf(parts[1]) <= precedenceOf(*this));
}

Length Formula::length(const std::function<Length(const std::string&)>& lengthOfName) const {
    if (parts.empty())
        return number() ? Length(number().value_or(0)) : lengthOfName(text);
    const Length left = parts[0].length(lengthOfName);
    const Length right = parts[1].length(lengthOfName);
    if (text == "+" || text == "-")
        return text == "+" ? left + right : left - right;
    return text == "*" ? left * right : floorDiv(left, right);
}

const Formula* Formula::dividedConstant() const {
    for (const Formula& part : parts) {
        if (precedenceOf(*this) == 0 && !part.bracketed && part.text.starts_with('/') && part.parts[0].number() &&
            part.parts[1].number())
            return &part;
        if (const Formula* inner = part.dividedConstant())
            return inner;
    }
    return nullptr;
}

std::optional<Formula> parseFormula(std::string_view text) {
    return text.size() > longestText ? std::nullopt : Parser(text).whole();
}

std::vector<Formula> bracketings(const Formula& formula) {
    std::vector<Formula> row;
    flatten(formula, true, row);
    if (row.size() >= 2 * mostOperands)
        return {};
    std::vector<Formula> all = groupings(row, 0, row.size() - 1);
    std::ranges::stable_sort(all, {}, [](const Formula& each) { return std::ranges::count(each.source(), '('); });
    return all;
}

} // namespace lint::solver
