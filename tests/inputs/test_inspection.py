import shlex

import analysis as an


def test_inspection_shows_types_gaps_and_stray_words(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id,crp,bmi,died,smoker\n01,7,.,1,yes\n02,<5,22.5,0,YES\n03,9,30,0,no\n")
    inspection = an.inspect_data(path)
    columns = inspection.to_frame()
    assert list(columns["type"]) == ["category", "number", "number", "number", "category"]
    assert list(columns["missing"]) == [0, 0, 1, 0, 0]
    assert "'<5' (row 3)" in inspection.notes[1] and "'yes' = 'YES'" in inspection.notes[0]
    assert repr(inspection).endswith("--outcome died --out report.html")


def test_the_command_survives_the_shell_and_the_page(tmp_path):
    path = tmp_path / "it's $HOME.csv"
    path.write_text("x,<b>state</b> `now`\n1,-a b\n2,well\n3,well\n")
    inspection = an.inspect_data(path, missing=-99)
    assert shlex.split(inspection.command) == [
        *("workbook", "report", str(path), "--outcome", "<b>state</b> `now`"),
        *("--event=-a b", "--missing=-99", "--out", "report.html"),
    ]
    assert "<b>" not in inspection._repr_html_()


def test_a_file_without_a_binary_column_says_so(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,a\n2,b\n3,c\n")
    assert "No column has exactly two values" in repr(an.inspect_data(tmp_path / "a.csv"))
