test(
  'fuzz-replay',
  executable('test-fuzz-replay', 'replay.c', 'targets.c', dependencies: test_support),
  kwargs: gtest,
)

if cc.get_id() == 'clang'
  fuzzer = executable(
    'fuzzer',
    'fuzzer.c',
    'targets.c',
    dependencies: test_support,
    link_args: '-fsanitize=fuzzer',
    export_dynamic: true,
    build_by_default: false,
  )
  alias_target('fuzz', fuzzer, policy_modules)
endif
