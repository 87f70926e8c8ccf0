# lint_embed(<target> <function> <file>)
# Defines `std::string_view lint::embedded::<function>()`, which gives the text of the file.
function(lint_embed target function file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" text)
    set(source "${PROJECT_BINARY_DIR}/generated/${function}.cpp")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.cpp.in" "${source}" @ONLY)
    target_sources(${target} PRIVATE "${source}")
endfunction()

# lint_embed_folder(<target> <function> <folder>)
# Defines `std::span<const lint::EmbeddedFile> lint::embedded::<function>()`, which gives the Python files below it,
# parsed.
function(lint_embed_folder target function folder)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*.py")
    set(source "${PROJECT_BINARY_DIR}/generated/${function}.cpp")
    add_custom_command(OUTPUT "${source}"
        COMMAND embed-folder ${function} "${source}" "${folder}" ${files}
        DEPENDS ${files} embed-folder VERBATIM)
    target_sources(${target} PRIVATE "${source}")
endfunction()
