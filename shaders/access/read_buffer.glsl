layout(std430, binding = ${binding}) ${qualifiers} buffer ${name}_as_blocks { ${block} ${name}_blocks[]; };
uniform ivec4 ${name}_shape;  // width, height, bytes per row, bytes before the first pixel

Real4 ${name}_read(int x, int y) {
  uint at = uint(${name}_shape.w + y * ${name}_shape.z + x * ${pixel_bytes});
  return ${pixel};
}
