"""A Python policy that goes wrong ends the run with its cause, and leaves no process behind."""

import os
import signal
import subprocess
import time
import unittest

from policy_case import CONTENDED, PADDOCK, PolicyCase, sets

RUN = ("run", "cluster.yaml", "--set", "batch.policy=mine.py")

# Starts a process that leaves the policy's group, and notes both their ids.
SPAWN = ("child = subprocess.Popen(['sleep', '1000'], start_new_session=True); "
         "open('new', 'w').write(f'{os.getpid()} {child.pid}'); os.rename('new', 'pids')")


class Faults(PolicyCase):
    def write_decide(self, *lines: str) -> None:
        """The first of the lines is the file's fifth."""
        self.write("mine.py", "from paddock.policies import *\n"
                              "import os, subprocess, sys, time\n"
                              "class Mine(BatchPolicy):\n"
                              "    def decide(self, view):\n"
                   + "".join(f"        {line}\n" for line in lines))

    def survivors(self) -> list[str]:
        return [pid for pid in self.read("pids").split() if os.path.exists(f"/proc/{pid}")]

    def test_an_exception_shows_its_traceback_from_the_policys_code_on(self) -> None:
        self.write_decide(SPAWN, "return [1 / 0]")
        said = self.paddock(*RUN, status=1).stderr
        self.assertRegex(said, r'last\):\n  File ".*mine.py", line 6, in decide\n +return \[1 / 0')
        self.assertIn("policy 'mine': ZeroDivisionError: division by zero "
                      "(mine.py, line 6, in decide)", said)
        self.assertEqual(self.survivors(), [])

    def test_a_policy_that_dies_is_reported(self) -> None:
        for line, cause in (("os.kill(os.getpid(), 9)", "died: Killed"),
                            ("os._exit(3)", "exited with status 3"),
                            ("os._exit(3) if os.fork() else time.sleep(1000)", "with status 3"),
                            ("sys.exit(0)", "SystemExit: 0 .mine.py, line 6")):
            self.write_decide(SPAWN, line)
            self.fails(1, cause, *RUN)
            self.assertEqual(self.survivors(), [])

    def test_a_policy_that_hangs_is_ended_even_if_it_keeps_calling_the_host(self) -> None:
        for line in ("time.sleep(1000)", "while True: view.host.uniform()"):
            self.write_decide(SPAWN, line)
            self.fails(1, "no answer within 3 s.*raise 'timeout'", *RUN, *sets("batch.timeout=3s"))
            self.assertEqual(self.survivors(), [])

    def test_a_policy_ends_when_paddock_is_killed(self) -> None:
        self.write_decide(SPAWN, "time.sleep(1000)")
        with subprocess.Popen([str(PADDOCK), *RUN], cwd=self.folder, env=self.environment) as run:
            while not (self.folder / "pids").exists():
                self.assertIsNone(run.poll())
                time.sleep(0.02)
            run.send_signal(signal.SIGKILL)
        for _ in range(3000):
            if self.survivors():
                time.sleep(0.02)
        self.assertEqual(self.survivors(), [])

    def test_a_wrong_batch_is_named(self) -> None:
        for line, cause in (("return [float('nan')] * 4", r"4 whole numbers or None, not \[nan"),
                            ("return [31.5, 32.5, 32, 32]", "4 whole numbers"),
                            ("return [128]", "4 whole numbers"),
                            ("return [-1, 65, 32, 32]", "illegal decision at step 1"),
                            ("view.host.charge(float('nan'))", "it charged nan s"),
                            ("view.lasting[0] = bytes(10**5)", "raise its 'lasting_size'")):
            self.write_decide(line)
            self.fails(1, cause, *RUN)

    def test_a_wrong_answer_of_a_sync_policy_is_named(self) -> None:
        stale = ("servers.shards=1", "staleness_penalty=0.1")
        for hook, value, cause in (
                ("weigh", "float('nan')", "NaN or an infinity: weight = nan"),
                ("weigh", "-1", "a weight is finite and not negative"),
                ("may_start", "None", r"may_start\(\) must return True or False, not None"),
                ("may_start", "float('nan')", "True or False, not nan"),
                ("move", "(0, 1, 2)", "must return a Move"),
                ("move", "Move(0, 99, 1)", "illegal decision"),
                ("next_task", "2**40", "whole number")):
            self.write_policy(f"""
                class Base(SyncPolicy):
                    def rules(self): return Rules(UNBOUNDED)
                    def may_start(self, view, worker): return True
                class Mine(Base):
                    def {hook}(self, *arguments): return {value}
                """)
            self.fails(1, cause, "run", "cluster.yaml", *sets("sync=mine.py", *stale))

    def test_a_wrong_plan_is_named(self) -> None:
        for value, cause in (
                ("None", "must return a Plan, not None"),
                ("Plan(1)", "does not pass the checker"),
                ("Plan(4, phases=[[Pattern('rign', range(4), 0, 4)]])", "unknown kind 'rign'"),
                ("Plan(4, phases=[[Pattern('tree-reduce', range(4), 0, 4)]])", "pattern 0"),
                ("Plan(4, phases=[[Pattern('tree-reduce', range(4), 0, 4, parent=[-1])]])",
                 "one item for each of its ranks"),
                ("Plan(1, held=5)", "must send"),
                ("view.host.route(0, 4)", "called 'route'"),
                ("view.host.bound_s(bandwidth=[1])", "called 'bound_s'")):
            self.write_policy(f"""
                class Mine(AllreducePolicy):
                    def plan(self, view): return {value}
                """)
            self.fails(1, cause, "run", "cluster.yaml", *sets("allreduce=mine.py"))

    def test_a_remedy_of_nan_is_named(self) -> None:
        self.write_policy("""
            class Mine(ContentionPolicy):
                def choose(self, view, remedy): remedy.limit = float("nan")
            """)
        self.fails(1, "limit = nan", "run", CONTENDED, *sets("contention=mine.py"))

    def test_a_refusal_is_bad_input_and_a_failure_is_not(self) -> None:
        for name, status in (("Refusal", 2), ("Failure", 1)):
            self.write_decide(f"raise {name}('needs 8 workers')")
            said = self.paddock(*RUN, status=status).stderr
            self.assertIn("policy 'mine': needs 8 workers", said)
            self.assertNotIn("Traceback", said)

    def test_nothing_that_a_policy_prints_or_reads_reaches_the_protocol(self) -> None:
        self.write_decide("print('one'); os.write(1, b'two'); os.system('echo three')",
                          "assert sys.stdin.read() == ''")
        self.write("mine.py", self.read("mine.py") + "print('four')\n")
        done = self.paddock(*RUN)
        for word in ("one", "two", "three", "four"):
            self.assertIn(word, done.stderr)

    def test_finish_is_called(self) -> None:
        self.write_decide("pass")
        self.write("mine.py", self.read("mine.py") + "    def finish(self): print('farewell')\n")
        self.assertEqual(self.paddock(*RUN).stderr.count("farewell"), 1)

    def test_a_file_that_is_no_policy_is_bad_input(self) -> None:
        decides = "class Mine(BatchPolicy):\n def decide(self, view): pass\n"
        for text, cause in (
                ("def broken(:", r'(?s)File ".*mine.py", line 2.*SyntaxError'),
                ("import absent_module", "ModuleNotFoundError.*mine.py, line 2"),
                ("import os; os._exit(4)", "exited with status 4"),
                ("", "defines no subclass"),
                ("class Mine(Policy): pass", "just one of"),
                ("class Mine(BatchPolicy): pass", "needs the hook 'decide'"),
                (decides + "class Other(SyncPolicy): pass", "defines Mine and Other"),
                (decides + " timeout = option.time('Help')", "cannot be called 'timeout'"),
                (decides + " Big = option.count('Help')", "lower-case name"),
                (decides + " few = option.count('Help', 5, max=2)", "few: '5' is too large"),
                (decides + " name = 5", "description is malformed")):
            self.write_policy(text)
            self.fails(2, cause, "policies", "mine.py")
        self.fails(2, "no policy module at", "policies", "absent.py")

    def test_an_exception_in_rules_is_bad_input(self) -> None:
        self.write_policy("""
            class Mine(SyncPolicy):
                def may_start(self, view, worker): return True
                def rules(self): raise KeyError("lead")
            """)
        self.fails(2, "KeyError: 'lead' .*in rules", "run", "cluster.yaml", *sets("sync=mine.py"))

    def test_a_missing_interpreter_is_named(self) -> None:
        self.write_decide("pass")
        self.environment["PADDOCK_PYTHON"] = str(self.folder / "absent")
        self.fails(2, "cannot run .*absent.*PADDOCK_PYTHON", *RUN)

    def test_a_misspelt_hook_is_refused(self) -> None:
        self.write("mine.py", "from paddock.policies import BatchPolicy\n"
                              "class Mine(BatchPolicy):\n"
                              "    def decide(self, view): pass\n"
                              "    def observed(self, view, seen): pass\n")
        self.fails(2, "did you mean 'observe'", *RUN)

    def test_a_file_that_changes_under_a_run_is_refused(self) -> None:
        self.write_decide("pass")
        self.write("mine.py", self.read("mine.py") + "open(__file__, 'a').write('# more')\n")
        self.fails(2, "mine.py has changed since", *RUN)


if __name__ == "__main__":
    unittest.main()
