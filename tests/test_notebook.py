from rsverify import at_most, check, claim, samples
from rsverify.notebook import html_table


def test_a_result_shows_its_verdict_and_counterexample_as_text():
    @claim("<i>", x=samples(3))
    def small(x):
        """x < 2 & <script>"""
        return at_most(x, 2)

    shown = check(small)._repr_html_()
    assert "&lt;i&gt;: refuted" in shown
    assert "x &lt; 2 &amp; &lt;script&gt;" in shown
    assert ">x = 3<" in shown


def test_a_long_table_is_cut_and_says_so():
    shown = html_table("squares", ([n, n * n] for n in range(10**9)), columns=["n", "square"])
    assert shown.count("<tr>") == 32
    assert ">841<" in shown
    assert ">...<" in shown
