from harness.system.memoize import memoize


def test_the_least_recently_used_goes_once_the_sizes_pass_the_capacity():
    computed = []

    @memoize(5, key=str.lower, size=len)
    def upper(text):
        computed.append(text)
        return text.upper()

    asked = ["ab", "cd", "AB", "ef", "ab", "cd", "too long", "too long", "cd"]
    assert [upper(text) for text in asked] == [text.upper() for text in asked]
    assert computed == ["ab", "cd", "ef", "cd", "too long", "too long"]
