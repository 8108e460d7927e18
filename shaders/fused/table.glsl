Real4 ${name}_fetch(Real4 column, Real4 row, const int channel) {
  ivec4 x = clamped_place(column, ${name}_shape.x), y = clamped_place(row, ${name}_shape.y);
  return Real4(${name}_read(x.x, y.x)[channel], ${name}_read(x.y, y.y)[channel], ${name}_read(x.z, y.z)[channel],
               ${name}_read(x.w, y.w)[channel]);
}
