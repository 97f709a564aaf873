"""GNOME Calculator, a GTK 4 program."""

from tilecast import Screen


def test_the_buttons_add(screen: Screen) -> None:
    screen.launch(["gnome-calculator"], title="Calculator")
    for name in "7+8=":
        screen.find(name=name, role="button").click()
    screen.find(role="text", text="15").wait()


def test_a_button_is_found_by_its_picture(screen: Screen) -> None:
    screen.launch(["gnome-calculator"], title="Calculator")
    screen.type("6*7")
    screen.find(image="equals.png", min_score=0.9).click()
    screen.find(role="text", text="42").wait()


def test_division_by_zero_is_refused(screen: Screen) -> None:
    screen.launch(["gnome-calculator"], title="Calculator")
    screen.type("1/0\n")
    screen.find(text="Division by zero is undefined").wait()


def test_undo_takes_a_result_back(screen: Screen) -> None:
    screen.launch(["gnome-calculator"], title="Calculator")
    screen.type("12*12\n")
    screen.find(role="text", text="144").wait()
    screen.find(name="Undo").click()
    screen.find(role="text", text="12\N{MULTIPLICATION SIGN}12").wait()


def test_the_advanced_mode_has_factorials(screen: Screen) -> None:
    screen.launch(["gnome-calculator"], title="Calculator")
    screen.find(name="Mode selection").click()
    screen.find(name="Advanced").click()
    screen.find(name="5").click()
    screen.find(text="x!").click()
    screen.find(name="=").click()
    screen.find(role="text", text="120").wait()
