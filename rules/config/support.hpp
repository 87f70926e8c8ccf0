#pragma once

#include "config/config.hpp"
#include "config/loader.hpp"
#include "rules/rule.hpp"
#include "text/words.hpp"

#include <fmt/core.h>

/// What the rules about a config as a whole share.
namespace lint::rules {

using Entry = python::Dict::Entry;

/// Whether the options are worth a look: the file was read, and is meant for today's RETURNN.
bool hasOptions(const ConfigView& view);
bool isTorch(const ConfigView& view);
/// MiniReturnn runs the config. Its backend counts as torch.
bool isMini(const ConfigView& view);
/// "RETURNN" or "MiniReturnn".
std::string_view engineName(const ConfigView& view);
bool isTraining(const ConfigView& view);
/// Neither a fork nor newer than the facts, so that what RETURNN refuses beyond names is known too.
bool isKnownRelease(const ConfigView& view);
/// For what stops RETURNN's main program. A net dict may serve only tools that build its graph and get no further,
/// so this is an error only for PyTorch.
Severity stopsMainProgram(const ConfigView& view);

/// Null where the option is not set, or is None or unknown.
const Entry* knownOption(const ConfigView& view, std::string_view name);
/// Null where the key is absent, or its value is None or unknown.
const Entry* knownEntry(const python::Dict& dict, std::string_view key);
/// The string keys of a dict.
std::vector<std::string_view> keysOf(const python::Dict& dict);
/// Where to report what has no place of its own, such as a missing option.
Span firstLine(const ConfigView& view);

/// The parsed files whose globals are the options.
std::vector<const python::ParsedFile*> configFiles(const ConfigView& view);
/// The globals that are no option, and that nothing reads or imports.
std::vector<const Entry*> unreadGlobals(const ConfigView& view);
/// Code that we do not run, or a string such as "config:name", may ask for it by name.
bool isNamedInString(const ConfigView& view, const Entry& entry);
/// The options that the config's backend and task cannot do without, and that are certainly not set.
std::vector<std::string_view> missingOptions(const ConfigView& view);
/// The unread global that is most probably meant to be a missing option. Null where there is none.
const Entry* lookAlikeOf(const std::vector<const Entry*>& unread, std::string_view option);

/// `suggest` for a name in the code. It never makes a variable read itself, and never rewrites an import.
void suggestName(const ConfigView& view, Finding& finding, std::string_view name,
                 std::vector<std::string_view> candidates);

/// A finding for an exception, with the calls and epochs that lead to it.
Finding& addFault(const ConfigView& view, Reporter& reporter, const config::LoadFault& fault, std::string message);

} // namespace lint::rules
