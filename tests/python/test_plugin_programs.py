"""The pytest plugin: a desktop, and the programs that tests launch."""


def test_a_program_ends_with_its_test_and_a_crash_is_in_the_report(suite):
    tests = """
        programs = []

        def test_1(screen):
            programs.append(screen.launch(["xterm", "-fn", "fixed", "-T", "Shell"], title="Shell"))
            screen.window("Shell", "minimise")
            screen.resize(200, 100)

        def test_2(screen):
            assert not programs[0].is_running
            screen.launch(["sh", "-c", "echo out of $((1 + 1)) things; exit 9"], wait=False).wait()
            assert False
    """
    result = suite(tests, "--tilecast-desktop", "--tilecast-flags=--max-size 200x100 --listen 0")
    result.assert_outcomes(passed=1, failed=1)
    lines = ["tilecast: viewer: http://*", "E * assert False", "*status 9*", "out of 2 things"]
    result.stdout.fnmatch_lines(lines)


def test_a_run_around_it_must_have_the_desktop(suite):
    result = suite("def test_1(): pass", "--tilecast-desktop", before=["tilecast", "run"])
    result.stderr.fnmatch_lines(["*add --desktop to the `tilecast run`*"])
