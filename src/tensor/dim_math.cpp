#include "tensor/dim_math.hpp"

#include "tensor/refusal.hpp"

namespace lint::tensor {
namespace {

constexpr int mostRewrites = 2000;
constexpr std::size_t longestName = 2000;

struct Operands {
    Dim left;
    Dim right;
};

bool isAdditive(DimOp op) {
    return op == DimOp::Add || op == DimOp::AddLeft || op == DimOp::Sub || op == DimOp::SubLeft;
}

std::optional<Operands> operandsOf(const Dim& dim, DimOp op) {
    const DimNode& node = dim.root().node();
    if (node.op != op || node.left == noId)
        return std::nullopt;
    return Operands{{dim.store(), node.left}, {dim.store(), node.right}};
}

bool sameOperand(const Dim& a, const Dim& b) {
    return constantOf(a) || constantOf(b) ? constantOf(a) == constantOf(b) : a == b;
}

std::string operandName(const Dim& dim) {
    if (dim.name().starts_with("unnamed_") && dim.size())
        return dim.tagLength().text();
    return dim.name().find_first_of("+-/ ") == std::string::npos ? dim.name() : "(" + dim.name() + ")";
}

/// Names are semantics: two dims of RETURNN's own making are equal if their names are.
std::string nameOf(DimOp op, const Dim& left, const Dim& right) {
    if (left.name().size() + right.name().size() > longestName)
        return "dim#" + std::to_string(left.store().size());
    const char* sign = op == DimOp::Add ? "+" : op == DimOp::Mul ? "*" : op == DimOp::FloorDiv ? "//" : "/";
    const std::string name =
        operandName(left) + (op == DimOp::DivLeft || op == DimOp::CeilDivLeft ? " /l " : sign) + operandName(right);
    return op == DimOp::CeilDiv || op == DimOp::CeilDivLeft ? "⌈" + name + "⌉" : name;
}

/// The operand from which the result counts as derived.
Dim representative(const Dim& left, const Dim& right) {
    if (left.isAuto() != right.isAuto())
        return left.isAuto() ? right : left;
    for (const Dim& dim : {left, right}) {
        if (dim.isDynamic() && !dim.isBatch() && (!dim.isSized() || !dim.sizeDims().empty()))
            return dim;
    }
    return left.kind() == DimKind::None && right.kind() != DimKind::None ? right : left;
}

Dim makeNode(DimOp op, const Dim& left, const Dim& right) {
    DimStore& store = left.store();
    std::optional<Length> size;
    if (left.isStatic() && right.isStatic()) {
        if (op != DimOp::Add && op != DimOp::Mul && right.size() == 0)
            throw Refusal(Refusal::Kind::Shape, "the dim " + left.text() + " is divided by zero");
        size = lengthOf(op, left.tagLength(), right.tagLength());
        if (!size->isKnown())
            size = store.unknownSize();
        if (const auto value = size->asConstant(); value && constantOf(left) && constantOf(right))
            return store.constant(*value, DimKind::Spatial);
    }
    const bool feature = !left.isBatch() && !right.isBatch() && (left.isFeature() || right.isFeature());
    return store.add({.name = nameOf(op, left, right),
                      .kind = feature ? DimKind::Feature : DimKind::Spatial,
                      .size = std::move(size),
                      .derivedFrom = representative(left, right).id(),
                      .op = op,
                      .left = left.id(),
                      .right = right.id()});
}

/// One operation with all the rewrites that it sets off.
class Rewriter {
public:
    Dim apply(DimOp op, const Dim& dim, const Dim& other) {
        if (--budget_ < 0)
            throw NotKnown("dim math that is nested too deeply");
        if (const auto plain = withoutMemo(op, dim, other))
            return *plain;
        DimStore& store = dim.store();
        for (const DimMemo::Entry& memo : store.recall(dim, other)) {
            if (memo.op == op && sameOperand({store, memo.operand}, other))
                return {store, memo.result};
        }
        const Dim result = compute(op, dim, other);
        store.remember(op, dim, other, result);
        return result;
    }

private:
    /// Neutral operands, and operations that undo the one before.
    std::optional<Dim> withoutMemo(DimOp op, const Dim& dim, const Dim& other) {
        const bool additive = isAdditive(op);
        if (constantOf(other) == (additive ? 0 : 1))
            return dim;
        if (op == DimOp::Mul && constantOf(dim) && !constantOf(other))
            return apply(DimOp::MulLeft, other, dim);
        if (op == DimOp::Add || op == DimOp::AddLeft || op == DimOp::Mul || op == DimOp::MulLeft)
            return std::nullopt;
        const auto parts = operandsOf(dim, additive ? DimOp::Add : DimOp::Mul);
        const bool left = op == DimOp::SubLeft || op == DimOp::DivLeft || op == DimOp::CeilDivLeft;
        if (parts && sameOperand(other, left ? parts->left : parts->right))
            return left ? parts->right : parts->left;
        return std::nullopt;
    }

    Dim compute(DimOp op, const Dim& dim, const Dim& other) {
        switch (op) {
        case DimOp::Add:
        case DimOp::AddLeft:
            return add(dim, other, op == DimOp::Add);
        case DimOp::Sub:
            return apply(DimOp::Add, dim, negative(other));
        case DimOp::SubLeft:
            return infix(DimOp::Add, negative(other), dim);
        case DimOp::Mul:
        case DimOp::MulLeft:
            return multiply(dim, other, op == DimOp::Mul);
        default:
            const auto parts = operandsOf(dim, op);
            return parts ? apply(op, parts->left, infix(DimOp::Mul, parts->right, other)) : makeNode(op, dim, other);
        }
    }

    /// `left + right` or `left * right`, where a constant on the left is a Python int.
    Dim infix(DimOp op, const Dim& left, const Dim& right) {
        if (constantOf(left) && !constantOf(right))
            return apply(op == DimOp::Add ? DimOp::AddLeft : DimOp::MulLeft, right, left);
        return apply(op, left, right);
    }

    Dim negative(const Dim& dim) { return apply(DimOp::MulLeft, dim, dim.store().constant(-1)); }

    Dim multiply(const Dim& dim, const Dim& other, bool onRight) {
        if (const auto parts = operandsOf(dim, DimOp::Mul)) {
            if (onRight)
                return infix(DimOp::Mul, parts->left, infix(DimOp::Mul, parts->right, other));
            if (constantOf(other) && constantOf(parts->left))
                return infix(DimOp::Mul, makeNode(DimOp::Mul, other, parts->left), parts->right);
        }
        return onRight ? makeNode(DimOp::Mul, dim, other) : makeNode(DimOp::Mul, other, dim);
    }

    /// The sum of two summands that are both constants, or multiples of one dim.
    std::optional<Dim> merged(const Dim& mine, const Dim& other, bool onRight) {
        if (constantOf(other))
            return constantOf(mine) ? std::optional(makeNode(DimOp::Add, mine, other)) : std::nullopt;
        const Dim one = mine.store().constant(1);
        const auto sum = [&](const Dim& myFactor, const Dim& otherFactor, const Dim& base) {
            const Dim factor =
                onRight ? infix(DimOp::Add, myFactor, otherFactor) : infix(DimOp::Add, otherFactor, myFactor);
            return constantOf(factor) == 0 ? factor : infix(DimOp::Mul, factor, base);
        };
        const auto myParts = operandsOf(mine, DimOp::Mul);
        const auto otherParts = operandsOf(other, DimOp::Mul);
        if (mine == other)
            return sum(one, one, mine);
        if (myParts && myParts->right == other)
            return sum(myParts->left, one, other);
        if (otherParts && mine == otherParts->right)
            return sum(one, otherParts->left, mine);
        if (myParts && otherParts && sameOperand(myParts->right, otherParts->right))
            return sum(myParts->left, otherParts->left, myParts->right);
        return std::nullopt;
    }

    /// Looks for a summand to merge with, at most two sums deep on the side where `other` goes.
    Dim add(const Dim& dim, const Dim& other, bool onRight) {
        const auto join = [&](const Dim& kept, const Dim& part) {
            return onRight ? makeNode(DimOp::Add, kept, part) : makeNode(DimOp::Add, part, kept);
        };
        Dims passed;
        for (Dim at = dim; passed.size() <= 2;) {
            if (auto result = merged(at, other, onRight)) {
                if (!passed.empty() && constantOf(*result) == 0) {
                    result = passed.back();
                    passed.pop_back();
                }
                for (; !passed.empty(); passed.pop_back())
                    result = join(passed.back(), *result);
                return *result;
            }
            const auto parts = operandsOf(at, DimOp::Add);
            if (!parts)
                break;
            passed.push_back(onRight ? parts->left : parts->right);
            at = onRight ? parts->right : parts->left;
        }
        return join(dim, other);
    }

    int budget_ = mostRewrites;
};

} // namespace

std::optional<std::int64_t> constantOf(const Dim& dim) {
    return dim.node().op == DimOp::Constant ? dim.size() : std::nullopt;
}

Dim apply(DimOp op, const Dim& dim, const Dim& other) {
    if (constantOf(other) == (isAdditive(op) ? 0 : 1))
        return dim;
    const Dim result = Rewriter().apply(op, {dim.store(), dim.id()}, {dim.store(), other.id()});
    if (!dim.isSized() || !other.isSized())
        return result;
    if (result.isStatic() && dim.length().sameAs(dim.tagLength()) && other.length().sameAs(other.tagLength()))
        return result;
    return result.withLength(lengthOf(op, dim.length(), other.length()));
}

Dim apply(DimOp op, const Dim& dim, std::int64_t other) {
    return apply(op, dim, dim.store().constant(other));
}

} // namespace lint::tensor
