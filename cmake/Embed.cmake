# cmake -DSOURCE=dir -DFILES=a;b -DOUTPUT=file.c -P Embed.cmake
# Writes the C file that builds scripts and platform files into the `shakedown` command.
set(arrays "")
set(rows "")
set(index 0)
foreach(file IN LISTS FILES)
  file(READ "${SOURCE}/${file}" bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}};\n")
  string(APPEND rows "    {\"${file}\", file${index}, sizeof file${index}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}"
  "#include \"host.h\"\n\n${arrays}\nconst host_resource host_embedded[] = {\n${rows}    {NULL, NULL, 0},\n};\n")
