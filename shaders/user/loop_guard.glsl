#extension GL_ARB_shader_storage_buffer_object : require
#extension GL_ARB_shading_language_420pack : require
layout(std430, binding = ${binding}) writeonly buffer glconv_loop_block { uint glconv_loop_was_cut; };

// Once llvmpipe has stopped one loop, it ends every later one after its first turn.
void glconv_check_loops(ivec2 at) {
  int wanted = 2 + (at.x & 1), turns = 0;
  while (turns < wanted) ++turns;
  if (turns != wanted) glconv_loop_was_cut = 1u;
}
#define AFTER_PIXELS glconv_check_loops
