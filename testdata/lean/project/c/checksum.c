#include <lean/lean.h>

uint32_t survey_mix(uint32_t sum, uint8_t byte);

uint32_t survey_checksum(b_lean_obj_arg text) {
  uint32_t sum = 0;
  for (const char* c = lean_string_cstr(text); *c != 0; ++c) sum = survey_mix(sum, (uint8_t)*c);
  return sum;
}
