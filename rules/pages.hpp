#pragma once

#include "rules/rule.hpp"

namespace lint::rules {

/// The page without the comments that only the tests read.
std::string pageText(const Rule& rule);
/// The page's first paragraph, on one line.
std::string summaryOf(const Rule& rule);
/// The summary, and the first paragraph on what the rule checks.
std::string descriptionOf(const Rule& rule);
/// A complaint with a suggestion, or nothing where the name is a rule's.
std::optional<std::string> checkRuleName(std::string_view name);

} // namespace lint::rules
