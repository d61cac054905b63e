import subprocess

import pytest

from tests.support import needs

PARAGRAPHS = "".join(
    rf"Item{number} {'is one of many alike. ' * (number % 23 + 1)}end{number}\par " for number in range(150)
)
SAMPLES = {
    "rich": r"""{\rtf1\ansi{\stylesheet{\s0 Normal;}{\s1\outlinelevel0 heading 1;}}{\info{\title Plan}}
{\header Head\par}{\footer Foot {\field{\*\fldinst PAGE}{\fldrslt 1}}\par}
\pard\s1 Chapter\par\pard First{\deleted  gone}{\v  unseen} \u-10187?\u-9216?{\super\chftn}
{\footnote\pard{\super\chftn}noted\par} end\par
{\field{\*\fldinst HYPERLINK "https://example.org/x"}{\fldrslt link}}{\*\atnid A}{\*\atnauthor Ann}\chatn
{\*\annotation\pard remark\par}\par before\page after\par
\trowd\cellx1000\cellx2000\pard\intbl a\cell b\cell\row\trowd\cellx1000\cellx2000\pard\intbl c\cell d\cell\row
\pard\pagebb third{\shp{\*\shpinst\shpleft0\shptop900\shpright3000\shpbottom1900{\sp{\sn shapeType}{\sv 202}}
{\shptxt\pard boxed\par}}{\shprslt boxed}}\par\pard last\sect\sectd{\header Other\par}fourth\par}""",
    "long": rf"{{\rtf1\ansi{{\footer Page {{\field{{\*\fldinst PAGE}}{{\fldrslt 1}}}}\par}}{PARAGRAPHS}}}",
}
# The command line cannot set a password, and saves soft page breaks only once the pages have been laid out.
MACRO = """<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
script:language="StarBasic">
Sub Store(document, url, filter, password)
  Dim options(1) As New com.sun.star.beans.PropertyValue
  options(0).Name = "FilterName" : options(0).Value = filter
  If Len(password) Then options(1).Name = "Password" : options(1).Value = password
  document.storeToURL(url, options())
End Sub
Sub Main
  For Each sample In Array("rich", "long")
    stem = "FOLDER/" + sample
    document = StarDesktop.loadComponentFromURL(stem + ".rtf", "_blank", 0, Array())
    Store(document, stem + ".pdf", "writer_pdf_Export", "")
    Store(document, stem + ".doc", "MS Word 97", "")
    Store(document, stem + ".odt", "writer8", "")
    Store(document, stem + "-locked.doc", "MS Word 97", "sesame")
    Store(document, stem + "-locked.odt", "writer8", "sesame")
    document.close(True)
  Next
  StarDesktop.terminate()
End Sub
</script:module>"""


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A folder with each sample as RTF, and as LibreOffice saves it: PDF, DOC and ODT, also with a password."""
    folder = tmp_path_factory.mktemp("saved")
    for name, content in SAMPLES.items():
        (folder / f"{name}.rtf").write_text(content)
    office = [needs.program("soffice", "libreoffice-writer"), f"-env:UserInstallation={folder.as_uri()}", "--headless"]
    subprocess.run([*office, "--terminate_after_init"], check=True, capture_output=True, timeout=120)
    (folder / "user/basic/Standard/Module1.xba").write_text(MACRO.replace("FOLDER", folder.as_uri()))
    subprocess.run([*office, "macro:///Standard.Module1.Main"], check=True, capture_output=True, timeout=120)
    return folder
