// Each line is a row, and k counts columns. It is not `restrict`, since A and B may be one matrix.
layout(std430, binding = ${binding}) readonly buffer ${name}_buffer { Element ${name}_elements[]; };
uniform ivec4 ${name}_shape;

Element ${name}_element(int line, int k, int k_step) {
  return ${name}_elements[ELEMENT_AT(${name}_shape, min(line, ${name}_shape.y - 1), k) + k_step];
}

// The elements at k + k_step of one group of lines. Lines beyond the matrix repeat its last.
Group ${name}_fetch(int group, int k, int k_step) {
#define LINE(i) ${name}_element(group * GROUP + i, k, k_step)
  return GATHER(LINE);
#undef LINE
}
