# cmake -DINPUT=FILE -DOUTPUT=FILE.c -DNAME=name -P Embed.cmake
# Writes a C file that defines a file's bytes as `name`, and their number as `name_size`.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include <stddef.h>
const unsigned char ${NAME}[] = \"${bytes}\";
const size_t ${NAME}_size = sizeof ${NAME} - 1;
")
