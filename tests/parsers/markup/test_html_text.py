import pytest

from connector.parsers.markup.html_text import html_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("un<b>believ</b>able<p>next</p>last<br>line", "unbelievable\nnext\nlast\nline"),
        ("<p>two\n   words</p><pre>a\n  b</pre>", "two words\na\n  b"),
        ("<table><tr><th>a<th>b<tr><td>1<td>2</table>", "a\tb\n1\t2"),
        ("<title>t</title><style>p{}</style><script>x('</p>')</script><template><p>t</p></template><!-- c -->a", "a"),
        ("caf&eacute; &#8364;5 hy&shy;phen R&D", "café €5 hyphen R&D"),
        ("<p>in</p></body></html><p>after the end", "in\nafter the end"),
        ("<b><i>crossed</b></i></div></td> <p>open <a href='", "crossed\nopen"),
        ('<img alt="A chart"><input value="typed"><input type="password" value="secret">', "A chart typed"),
        ('a<iframe srcdoc="<p>framed</p>">unseen</iframe>b', "a\nframed\nb"),
        ("<p>a<o:p></o:p><!--[if gte mso 9]><xml>settings</xml><![endif]--></p>", "a"),
        ('<?xml version="1.0" encoding="koi8-r"?><html><script src="a"/><p>é <![CDATA[a<b]]></p></html>', "é a<b"),
        ("<svg><text>one</text><text>two</text></svg>", "one\ntwo"),
        ("a\0b \ud800", "ab ?"),
    ],
)
def test_the_text_is_what_a_browser_shows(html, text):
    assert html_text(html) == text
