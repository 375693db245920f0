import os

import pytest

import analysis as an
from analysis.core.files import check_not_input, replacing, write_outputs


def write(text, *paths, **options):
    write_outputs(dict.fromkeys(paths, lambda draft: draft.write_text(text)), **options)


def test_an_output_is_replaced_until_it_is_edited(tmp_path):
    path = tmp_path / "new folder" / "a  b.csv"
    write("first", path)
    write("second", path)
    assert path.read_text() == "second"
    path.write_text("second, edited")
    with pytest.raises(an.AnalysisError, match="would overwrite"):
        write("third", path, unlisted=lambda _: True)
    assert path.read_text() == "second, edited"


def test_one_file_of_the_users_stops_all_the_writing(tmp_path):
    (tmp_path / "b").write_text("mine")
    with pytest.raises(an.AnalysisError, match="would overwrite"):
        write("new", tmp_path / "a", tmp_path / "missing/../b", tmp_path / "c")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"b": "mine"}


def test_a_file_without_a_checksum_may_be_the_same_or_be_recognised(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("old")
        os.utime(tmp_path / name, (1e9, 1e9))
    write("old", tmp_path / "a")
    write("new", tmp_path / "b", unlisted=lambda path: path.read_text() == "old")
    assert (tmp_path / "b").read_text() == "new"
    (tmp_path / "copy").write_text("new, edited")
    with pytest.raises(an.AnalysisError, match="would overwrite"):
        write("newer", tmp_path / "copy", unlisted=lambda _: True)


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "input.csv").touch()
    with pytest.raises(an.AnalysisError, match=r"overwrite its input input\.csv"):
        check_not_input([tmp_path / "missing/../input.csv"], [tmp_path / "input.csv"])


@pytest.mark.skipif(os.name == "nt", reason="modes and links are POSIX's")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path, mode):
    path, link = tmp_path / "a", tmp_path / "link"
    path.write_text("old")
    path.chmod(mode)
    link.symlink_to(path)
    with pytest.raises(an.AnalysisError, match="would overwrite"):
        write("new", link)
    with replacing(link) as draft:
        draft.write_text("new")
        assert draft.stat().st_mode & 0o077 == 0
    assert link.is_symlink() and path.read_text() == "new"
    assert path.stat().st_mode & 0o777 == mode


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(an.AnalysisError, match="folder"):
        write("new", tmp_path)
