import pytest

from seetell.core.errors import UsageError
from seetell.datasets.label_table import read_label_table


def table(tmp_path, data, **columns):
    (tmp_path / "labels.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_label_table(tmp_path / "labels.csv", columns)


@pytest.mark.parametrize(
    "text",
    [
        'file,vendor_name,total\nmay/a.pdf,Café Ost,"-12,50"\n',
        "\ufeffFile;Vendor Name;Total\r\nmay\\a.pdf;Café Ost;'-12,50\r\n;;\r\n",
        "Export of May\n\nfile\tstatus\tvendor-name\ttotal\n\n may/a.pdf \t4400\tCafé Ost\t-12,50\n\t\t\t-12,50",
        'file,vendor_name,total\nmay/a.pdf,"Café\u00a0\nOst","-１２,５０"\n',
        'sep=,\n"file", "vendor_name", "total",\n"may/a.pdf", "Café Ost", "-12,50",\n',
    ],
)
def test_a_table_gives_the_same_values_however_it_was_saved(tmp_path, text):
    assert table(tmp_path, text) == {
        str(tmp_path / "may/a.pdf"): [("vendor_name", None, "Café Ost"), ("total", None, "-12,50")]
    }


def test_headings_are_mapped_and_the_rest_are_custom_fields(tmp_path):
    data = "Datei;Belegdatum;Konto;Cost centre;posting.net\ns3://b/é.pdf;45366;4400;K 12;9\n".encode("cp1252")
    values = table(tmp_path, data, Datei="file", Belegdatum="date", Konto="")
    assert values == {"s3://b/é.pdf": [("date", None, "2024-03-15"), ("custom.cost_centre", None, "K 12")]}
    with pytest.raises(UsageError, match="no column betrag"):
        table(tmp_path, data, Datei="file", Betrag="total")


def test_rows_of_one_file_are_its_items(tmp_path):
    values = table(tmp_path, "file,total,item.amount\ns3://b/a.pdf,9,4.5\ns3://b/a.pdf,9,4.5\n")
    assert values == {"s3://b/a.pdf": [("total", None, "9"), ("item.amount", 2, "4.5"), ("item.amount", 3, "4.5")]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("name,total\na.pdf,1\n", "`file` column"),
        ("file,total,Total\na.pdf,1,2\n", "two columns for total"),
        ("file,total\na.pdf,12,50\n", "Line 2"),
        ("file,total\n", "no row"),
    ],
)
def test_an_unusable_table_is_refused_with_the_cause(tmp_path, data, cause):
    with pytest.raises(UsageError, match=cause):
        table(tmp_path, data)


def test_an_item_without_its_file_is_not_left_out_in_silence(tmp_path, caplog):
    assert len(table(tmp_path, "file,item.amount\ns3://b/a.pdf,4.5\n,9\n")["s3://b/a.pdf"]) == 1
    assert "Line 3" in caplog.text
