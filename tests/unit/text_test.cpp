#include "catch.hpp"

#include "text/source.hpp"
#include "text/words.hpp"

using namespace lint;

TEST_CASE("positions count lines and columns in each unit") {
    const SourceFile file("a", "x\r\ny\r\xF0\x9F\x98\x80z\n");
    CHECK(file.position(3) == Position{1, 0});
    CHECK(file.position(9, ColumnUnit::CodePoint) == Position{2, 1});
    CHECK(file.position(9, ColumnUnit::Utf16) == Position{2, 2});
    CHECK(file.offset({2, 2}, ColumnUnit::Utf16) == 9);
    CHECK(file.offset({0, 99}, ColumnUnit::Byte) == 1);
}

TEST_CASE("only a close word is suggested") {
    CHECK(closestWord("lienar", {"copy", "linear"}) == "linear");
    CHECK(!closestWord("conv", {"copy", "linear"}));
}
