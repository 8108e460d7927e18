layout(std430, binding = ${binding}) readonly buffer ${name}_as_blocks { ${block} ${name}_blocks[]; };

// A row's padding holds the whole of its last run.
void ${name}_read(int x, int y, out uint words[${words}]) {
  uint first = uint(${name}_row_start(y) + x * ${unit_bytes}) / (4u * ${per_block}u);
  ${blocks}
}
