// Each channel of four pixels. If they are `inside`, they are one quad.
void ${name}_load(ivec4 columns, int row, const bool inside, out Real4 channels[4]) {
  Real4 a = Real4(0), b = a, c = a, d = a;
#if COMPUTE
  if (inside) {
    ${name}_read_quad(columns.x, row, a, b, c, d);
  } else
#endif
  {
#if LOOP_AT_EDGE
    // llvmpipe takes long to compile a load, and runs each one even on the side of a branch that is not taken.
    for (int i = 0; i < 4 * sign(size.x); ++i, columns = columns.yzwx) a = b, b = c, c = d, d = ${name}_read(columns.x, row);
#else
    a = ${name}_read(columns.x, row), b = ${name}_read(columns.y, row);
    c = ${name}_read(columns.z, row), d = ${name}_read(columns.w, row);
#endif
  }
  channels[0] = Real4(a.x, b.x, c.x, d.x), channels[1] = Real4(a.y, b.y, c.y, d.y);
  channels[2] = Real4(a.z, b.z, c.z, d.z), channels[3] = Real4(a.w, b.w, c.w, d.w);
}
