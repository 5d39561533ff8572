RC_DEFINE_PER_THREAD(rc_code rc_next);

#ifdef RC_STATS
RC_DEFINE struct rc_counters rc_stats;

static void rc_report(struct rc_counters counted, int64_t leaked) {
  rc_write_profile(counted);
  fprintf(
      stderr,
      "{\"allocations\":%lld,\"frees\":%lld,\"leaked\":%lld,\"peak_bytes\":%lld,\"retains\":%lld,"
      "\"releases\":%lld,\"reuses\":%lld,\"copied_bytes\":%lld}\n",
      (long long)counted.allocations, (long long)counted.frees, (long long)leaked,
      (long long)counted.peak_bytes, (long long)counted.retains, (long long)counted.releases,
      (long long)counted.reuses, (long long)counted.copied_bytes);
}
#endif

RC_DEFINE void rc_trap(const char* message) {
  rc_await_earlier_rounds();
  fflush(stdout);
  fprintf(stderr, "%s\n", message);
#ifdef RC_STATS
  rc_report(rc_stats, 0);
#endif
  _Exit(2);
}
