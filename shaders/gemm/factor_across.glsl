// Neighbouring lines lie side by side, and k counts rows. It is not `restrict`, since A and B may be one matrix.
layout(std430, binding = ${binding}) readonly buffer ${name}_buffer { Group ${name}_groups[]; };
uniform ivec4 ${name}_shape;

// The elements at k + k_step of one group of lines. Groups beyond the matrix repeat its last.
Group ${name}_fetch(int group, int k, int k_step) {
  int place = GROUP_AT(${name}_shape, k, min(group, (${name}_shape.x - 1) / GROUP));
  return ${name}_groups[place + k_step * (${name}_shape.z / 16)];
}
