#pragma once

#include "config/loader.hpp"
#include "config/pretrain.hpp"

namespace lint::config {

/// Gives the network of each epoch. It runs inside `Interpreter::attempt`.
struct Schedule {
    python::Value function; ///< `get_network`, or None.
    std::vector<PretrainStep> steps;

    python::Value networkOf(python::Interpreter& in, std::int64_t epoch) const;
};

/// Looks at epochs in a second interpreter. An interpreter keeps every value that it has made, so this one is thrown
/// away from time to time, and epochs that only repeat a network take no lasting memory.
class Scout {
public:
    Scout(const SourceFile& config, const Request& request, const FileSystem& files)
        : config_(config), request_(request), files_(files) {}

    /// The fingerprint of the epoch's network. Nothing where its code fails, or changes what later epochs may read.
    /// `history` are the earlier epochs that made such changes.
    std::optional<std::uint64_t> look(std::int64_t epoch, const std::vector<std::int64_t>& history);

    /// The work after which an interpreter has enough garbage to be worth replacing.
    static constexpr std::size_t worthwhileSteps = 1'000'000;

private:
    void start(const std::vector<std::int64_t>& history);

    const SourceFile& config_;
    const Request& request_;
    const FileSystem& files_;
    SourceSet sources_;
    std::unique_ptr<Loader> loader_;
    Schedule schedule_;
    std::size_t historySize_ = 0;
    std::size_t lastStep_ = 0; ///< At which the interpreter is replaced.
    std::size_t spent_ = 0;    ///< By those before it.
};

} // namespace lint::config
