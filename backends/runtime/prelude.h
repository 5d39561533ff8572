/* The prelude: files, the standard streams, and numbers as text. */
RC_DECLARE _Bool rc_parse_int(rc_obj text, rc_i64* value);
RC_DECLARE _Bool rc_parse_float(rc_obj text, rc_f64* value);
RC_DECLARE rc_obj rc_format_fixed(double value, int64_t decimals);
RC_DECLARE rc_obj rc_from_bytes(const char* first, int64_t length, int64_t stride);
RC_DECLARE rc_obj rc_read_line(void);
RC_DECLARE _Bool rc_read_file(rc_obj path, rc_obj* contents);
RC_DECLARE _Bool rc_write_file(rc_obj path, rc_obj contents, const char* mode);
RC_DECLARE void rc_write_error(rc_obj text);
RC_DECLARE __attribute__((noreturn)) void rc_exit(int64_t status);
RC_DECLARE RC_COLD __attribute__((noreturn)) void rc_fail(const char* where, rc_obj message);
