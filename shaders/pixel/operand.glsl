// No operand is `restrict`: an input may be given twice, and be the output too.
uniform ivec4 ${name}_shape;  // width, height, bytes per row, bytes before the first pixel

int ${name}_row_start(int y) { return ${name}_shape.w + y * ${name}_shape.z; }
int ${name}_row_bytes() { return ${name}_shape.x * ${pixel_bytes}; }
