// Has mimalloc serve `new` and tree-sitter. Not every build of it replaces `malloc`, and its own `new` ends the program
// where memory runs out. This one throws, so that only one config goes unchecked.
#include "cli/allocation.hpp"

#include <mimalloc.h>
#include <tree_sitter/api.h>

#include <new>

void* operator new(std::size_t size) {
    void* memory = mi_malloc(size);
    if (memory == nullptr)
        throw std::bad_alloc();
    return memory;
}

void* operator new[](std::size_t size) {
    return operator new(size);
}

void operator delete(void* memory) noexcept {
    mi_free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    mi_free(memory);
}

void operator delete[](void* memory) noexcept {
    mi_free(memory);
}

void operator delete[](void* memory, std::size_t /*size*/) noexcept {
    mi_free(memory);
}

void lint::cli::returnFreeMemory() {
    mi_collect(true);
}

void lint::cli::useLargePages() {
    mi_option_set_default(mi_option_large_os_pages, 1);
#if MI_MALLOC_VERSION < 300
    mi_option_set_default(mi_option_eager_commit_delay, 0);
#endif
}

namespace {

[[gnu::constructor]] void serveTreeSitter() {
    ts_set_allocator(mi_malloc, mi_calloc, mi_realloc, mi_free);
}

} // namespace
