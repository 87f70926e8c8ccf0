# lint_embed(<target> <function> <file>)
# Defines `std::string_view lint::embedded::<function>()`, which gives the text of the file.
function(lint_embed target function file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" text)
    set(source "${PROJECT_BINARY_DIR}/generated/${function}.cpp")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.cpp.in" "${source}" @ONLY)
    target_sources(${target} PRIVATE "${source}")
endfunction()
