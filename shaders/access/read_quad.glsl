void ${name}_read_quad(int x, int y, out Real4 a, out Real4 b, out Real4 c, out Real4 d) {
  ${quad}
}
