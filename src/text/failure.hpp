#pragma once

#include <stdexcept>

/// The three ways in which following a config ends early. A module that has more to say derives from one of them.
namespace lint {

/// The program that we follow would raise here. The message says why, in words for the user.
class Refused : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// We cannot tell what the program would do. The message completes "it depends on ...".
class NotKnown : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Going on would pass one of our own bounds, which the message names.
class LimitHit : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// No way of ending that a config brings about: whoever asked for the analysis no longer wants it.
class Cancelled {};

} // namespace lint
