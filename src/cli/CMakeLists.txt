file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(returnn-lint ${sources})
target_link_libraries(returnn-lint PRIVATE lint_lsp CLI11::CLI11 Threads::Threads)
set_target_properties(returnn-lint PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# An analysis makes millions of small values, and takes a fifth less time this way. Sanitizers bring their own malloc.
if(NOT RETURNN_LINT_SANITIZERS)
    target_link_libraries(returnn-lint PRIVATE "${MIMALLOC_LIBRARY}")
endif()
