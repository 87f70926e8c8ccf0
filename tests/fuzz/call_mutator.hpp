#pragma once

#include "text/tokens.hpp"
#include "text/words.hpp"
#include "torch/dispatch.hpp"
#include "torch/torch_facts.hpp"

#include <fmt/core.h>
#include <random>
#include <string>

namespace lint::test {

/// Changes one of a text's lines, each of which is a call to PyTorch, in the names of the prelude in torch.cpp.
class CallMutator {
public:
    explicit CallMutator(unsigned seed) : dice_(seed) {}

    std::string mutated(std::string_view text) {
        constexpr std::size_t mostLines = 24;
        std::vector<std::string> lines;
        for (const std::string_view line : split(text, '\n')) {
            if (!line.empty())
                lines.emplace_back(line);
        }
        if (lines.empty() || below(3) == 0)
            lines.push_back(call());
        else
            replaceValue(lines[below(lines.size())]);
        if (lines.size() > mostLines)
            lines.erase(lines.begin());
        std::string result;
        for (const std::string& line : lines)
            result += line + "\n";
        return result;
    }

private:
    std::size_t below(std::size_t count) { return dice_() % count; }
    std::string wordOf(std::string_view words) {
        const auto all = split(words, ' ');
        return std::string(all[below(all.size())]);
    }

    std::string size() {
        return wordOf(below(4) > 0 ? "0 1 1 2 2 3 4 -1 -2 B T"
                                   : "257 -7 2**31 2**62 2**63-1 -2**63 2**64 T*2**55 T//2 -T unknown counted");
    }

    /// Each is followed by a comma.
    std::string several(std::string (CallMutator::*item)()) {
        std::string text;
        for (std::size_t count = below(5); count > 0; --count)
            text += (this->*item)() + ", ";
        return text;
    }

    std::string tensor() {
        if (below(2) == 0)
            return wordOf("last last last x x.mT labels lengths mask weight vague unknown torch.arange(T)");
        const std::string maker = wordOf("R R L M N");
        return fmt::format("{}({})", maker, several(&CallMutator::size));
    }

    std::string value() {
        switch (below(10)) {
        case 0:
            return wordOf("None True False 0.5 -0.5 1e400 1e400*0 1e19 1j ... '' 'same' 'none' 'floor' 'reflect' "
                          "'ij,jk->ik' '...i,i' 'cuda' torch.int8 torch.bool torch.half torch.cfloat {} slice(1,T,2)");
        case 1:
        case 2:
            return "(" + several(&CallMutator::size) + ")";
        case 3:
            return "[" + several(&CallMutator::tensor) + "]";
        case 4:
        case 5:
            return tensor();
        default:
            return size();
        }
    }

    /// A value that often suits a parameter of that name.
    std::string valueFor(std::string_view parameter) {
        const bool isTensor =
            python::isOneOf(parameter, "input other weight bias target index src source mask mat2 query key value");
        return isTensor && below(8) > 0 ? tensor() : value();
    }

    std::string operation(std::string_view place, std::string_view owner) {
        const auto names = torch::namesIn(owner);
        std::string_view name;
        const torch::Entry* entry = nullptr;
        while (entry == nullptr) {
            name = names[below(names.size())];
            entry = torch::findOperation(place, name);
        }
        const python::Signature& signature = entry->native.signature;
        const bool isMethod = place == "Tensor";
        std::string text = fmt::format("{}.{}(", isMethod ? tensor() : std::string(place), name);
        std::string keywords;
        for (std::size_t at = isMethod ? 1 : 0; at < signature.count; ++at) {
            const std::string_view parameter = signature.names.at(at);
            if ((signature.optional >> at & 1U) == 0 && at < signature.positional)
                text += valueFor(parameter) + ", ";
            else if (below(3) == 0)
                keywords += fmt::format("{}={}, ", parameter, valueFor(parameter));
        }
        return text + (signature.takesRest ? several(&CallMutator::size) : "") + keywords + ")";
    }

    std::string call() {
        const std::string subject = tensor();
        switch (below(8)) {
        case 0:
            return fmt::format("{}[({})]", subject, several(&CallMutator::value));
        case 1: {
            const auto names = torch::namesIn("torch.nn");
            const std::string_view name = names[below(names.size())];
            return fmt::format("nn.{}({})({})", name, several(&CallMutator::size), subject);
        }
        case 2:
        case 3:
            return operation("F", "torch.nn.functional");
        case 4:
        case 5:
            return operation("torch", "torch");
        default:
            return operation("Tensor", "Tensor");
        }
    }

    /// Replaces a number or a variable that stands as an argument or an item.
    void replaceValue(std::string& line) {
        const std::vector<Token> tokens = tokensOf(line);
        std::vector<Span> places;
        for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
            const Token& before = tokens[at - 1];
            const Token& after = tokens[at + 1];
            if (tokens[at].kind != Token::Kind::Sign && !before.is('.') && (after.is(',') || after.closes()))
                places.push_back(tokens[at].span);
        }
        if (places.empty())
            return;
        const Span place = places[below(places.size())];
        line.replace(place.begin, place.end - place.begin, below(3) == 0 ? value() : size());
    }

    std::minstd_rand dice_;
};

} // namespace lint::test
