"""Mousepad, a GTK 3 text editor."""

from pathlib import Path

from tilecast import Screen


def test_typed_text_is_saved_under_a_new_name(screen: Screen, tmp_path: Path) -> None:
    screen.launch(["mousepad"], title="Mousepad", cwd=tmp_path)
    screen.find(role="text").type("Grüße, 世界")
    screen.find(name="File").click()
    screen.find(name="Save As").click()
    screen.find(title="Save As").find(name="Name").fill("note.txt")
    screen.find(title="Save As").find(name="Save").click()
    screen.find(title="note.txt - Mousepad").wait()
    assert (tmp_path / "note.txt").read_text(encoding="utf-8").strip() == "Grüße, 世界"


def test_replace_all(screen: Screen, tmp_path: Path) -> None:
    (tmp_path / "pets.txt").write_text("one cat, two cats")
    screen.launch(["mousepad", tmp_path / "pets.txt"], title="pets.txt")
    screen.find(name="Search").click()
    screen.find(name="Find and Replace").click()
    screen.find(name="Search for").fill("cat")
    screen.find(name="Replace with").fill("dog")
    screen.find(name="Replace all in").click()
    screen.find(name="Replace All", role="button").click()
    screen.find(text="one dog, two dogs").wait()


def test_closing_asks_about_unsaved_changes(screen: Screen) -> None:
    screen.launch(["mousepad"], title="Mousepad")
    screen.find(role="text").type("draft")
    screen.find(title="*Untitled").wait()
    screen.window("Mousepad", "close")
    screen.find(name="Don't Save").click()
    screen.find(title="Mousepad").wait_gone()


def test_the_context_menu_pastes(screen: Screen) -> None:
    screen.launch(["mousepad"], title="Mousepad")
    screen.set_clipboard("from the clipboard")
    screen.find(role="text").click(button="right")
    screen.find(name="Paste").click()
    screen.find(role="text", text="from the clipboard").wait()


def test_each_tab_keeps_its_text(screen: Screen) -> None:
    screen.launch(["mousepad"], title="Mousepad")
    screen.find(role="text").type("first")
    screen.find(text="first").wait()
    screen.key("ctrl+n")
    screen.find(text="first").wait_gone()
    screen.find(role="text").type("second")
    screen.find(name="Untitled 1").click()
    screen.find(role="text", text="first").wait()
