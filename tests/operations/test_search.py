import pytest

from tests.mcp.clients import agent_in
from tests.repos import Repo


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("go live", ["deploy", "review"]),
        ("testing", ["deploy"]),
        ("c++", ["deploy"]),
        ("door unicorn", ["release"]),
        ("platf", ["deploy"]),
        ("翻译", ["translate"]),
        ('"NEAR( * OR -x:', []),
    ],
)
def test_find_ranks_what_matches(library, text, expected):
    assert [match["name"] for match in library.syncd("find", text)] == expected


def find_names(repo, *arguments):
    return [match["name"] for match in repo.syncd("find", *arguments)]


DESCRIPTIONS = {
    "chinese": "把文章发布到公众号平台。",
    "cover": "生成封面图片。",
    "japanese": "本番環境にアプリをデプロイします",
    "korean": "데이터베이스를 백업하고 복원합니다",
    "thai": "ตรวจสอบความปลอดภัยของระบบ",
    "russian": "Ёлочная сортировка миграций",
    "french": "Vérifier la sécurité du cœur",
    "german": "Größe der Straße",
    "greek": "Έλεγχος ασφάλειας",
    "arabic": "مُرَاجَعَة الكود",
    "hindi": "दस्तावेज़ लिखें",
    "mixed": "用Docker部署Kubernetes集群",
    "rotate_api_keys": "Replace credentials—all of them",
    "sign-in": "Check the authentication flow",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("发布 公众号", "chinese"),
        ("帮我把这篇文章发布出去", "chinese"),
        ("图", "cover"),
        ("アプリのデプロイ", "japanese"),
        ("ﾃﾞﾌﾟﾛｲ", "japanese"),
        ("데이터베이스 복원", "korean"),
        ("ช่วยดูความปลอดภัย", "thai"),
        ("МИГРАЦИЯМИ", "russian"),
        ("елочная", "russian"),
        ("securite", "french"),
        ("ve\u0301rifier", "french"),
        ("coeur", "french"),
        ("STRASSE", "german"),
        ("ελεγχος", "greek"),
        ("مراجعة", "arabic"),
        ("मुझे दस्तावेज़ चाहिए", "hindi"),
        ("start kubernetes", "mixed"),
        ("docker集群", "mixed"),
        ("rotating a key", "rotate_api_keys"),
        ("new credential", "rotate_api_keys"),
        ("auth problems", "sign-in"),
        ("authenticati", "sign-in"),
        ("thentica", "sign-in"),
    ],
)
def test_find_reads_any_script(repo, text, expected):
    repo.commit(
        {f"directives/{name}.yaml": f"description: {words}" for name, words in DESCRIPTIONS.items()}
    )
    assert find_names(repo, text)[0] == expected


def test_long_instructions_with_every_word_do_not_hide_a_good_description(repo):
    rules = "Keep it simple. " * 500 + "Merge three. One owner. Rotate the second page of PDFs."
    repo.commit(
        {
            "directives/pdf.yaml": "description: Merge, split and rotate PDFs and their pages",
            "directives/handbook.yaml": f"description: Code quality\ninstructions: {rules}",
        }
    )
    request = "merge three PDFs into one and rotate the second page"
    assert find_names(repo, request) == ["pdf", "handbook"]


@pytest.mark.parametrize("text", ["ship-it", "Ship it", "ship_it"])
def test_an_exact_name_comes_before_an_exact_keyword(repo, text):
    repo.commit(
        {
            "directives/ship-it.yaml": "description: Release",
            "directives/keyed.yaml": "description: Other\nkeywords: [ship it, ship-it]",
            "directives/ship_ship.yaml": "description: Ship it, ship it\ninstructions: Ship it",
        }
    )
    assert find_names(repo, text) == ["ship-it", "keyed", "ship_ship"]


def test_filler_words_match_only_where_there_is_nothing_else(library):
    assert find_names(library, "the door") == ["release"]
    assert "release" in find_names(library, "the")


def test_common_words_that_are_left_out_still_find_within_a_kind(library, monkeypatch):
    monkeypatch.setattr("syncd.storage.index.definitions.search._MOST_HITS", 1)
    assert find_names(library, "door deploy", "--kind", "helpers") == ["deploy"]


@pytest.fixture
def manual(repo):
    repo.commit(
        {
            "directives/wipe.yaml": "description: Clear the cache\nmanual_only: true",
            "directives/warm.yaml": "description: Fill the cache",
        }
    )
    return repo


def test_what_only_a_person_may_invoke_is_marked(manual):
    marks = {match["name"]: match.get("manual_only") for match in manual.syncd("find", "cache")}
    assert marks == {"wipe": True, "warm": None}
    assert "manual only" in manual.run("find", "wipe").out


def test_what_only_a_person_may_invoke_is_not_offered_to_an_agent(manual):
    with agent_in(manual) as agent:
        matches = agent.call("find", text="wipe cache")["matches"]
    assert [match["name"] for match in matches] == ["warm"]


@pytest.fixture
def scoped(repo):
    repo.commit(
        {
            "directives/api.yaml": "description: Version endpoints\napplies_to: [src/api/**]",
            "directives/web.yaml": "description: Version styles\napplies_to: [src/web/**]",
            "directives/tone.yaml": "description: Be brief\nalways_applies: true",
            "src/README": "",
        }
    )
    return repo


def test_find_lists_what_applies_to_a_file_that_need_not_exist(scoped):
    assert find_names(scoped, "--file", "src/api/new.py") == ["api", "tone"]


def test_a_list_for_a_file_that_is_cut_short_says_so(scoped):
    assert "2 directives apply" in scoped.run("find", "--file", "src/api/a", "--limit", 1).err


def test_words_rank_among_what_applies_to_a_file(scoped):
    assert find_names(scoped, "--file", "src/api/new.py", "version") == ["api"]


@pytest.mark.parametrize("file", ["api/new.py", "./web/../api/new.py", "../src/api/new.py"])
def test_a_file_is_named_from_the_current_folder(scoped, file):
    assert find_names(Repo(scoped.path / "src"), "--file", file) == ["api", "tone"]


def test_a_file_may_be_named_through_a_link_to_the_repository(scoped, tmp_path):
    (tmp_path / "link").symlink_to(scoped.path)
    assert find_names(scoped, "--file", tmp_path / "link/src/web/a.css") == ["web", "tone"]


@pytest.mark.parametrize("file", ["", "src", "../elsewhere.py"])
def test_what_is_no_file_of_the_repository_is_refused(scoped, file):
    assert scoped.refused("find", "--file", file, code=2)["code"] == "bad-value"


def test_find_needs_words_or_a_file(scoped):
    assert scoped.refused("find", code=2)["code"] == "empty-search"


def test_an_agent_can_ask_what_applies_to_a_file(scoped):
    with agent_in(scoped) as agent:
        matches = agent.call("find", file="src/web/a.css", limit=1)["matches"]
    assert [match["name"] for match in matches] == ["web"]


def test_a_misspelt_kind_gets_a_suggestion(library):
    assert library.refused("list", "pahts", code=2)["hint"] == "did you mean `path`?"


def test_projects_are_listed_by_name(reviewed):
    assert [project["name"] for project in reviewed.syncd("list", "projects")] == ["v2"]


def test_walks_are_listed_with_their_step(reviewed):
    assert [walk["step"] for walk in reviewed.syncd("list", "walks")] == ["deploy"]


@pytest.mark.parametrize(
    ("text", "expected"), [("C++", "first"), ("cpp", "first"), ("c#", "second"), ("C", "third")]
)
def test_languages_that_differ_by_a_sign_are_told_apart(repo, text, expected):
    languages = {"first": "C++17", "second": "C#", "third": "C"}
    repo.commit(
        {
            f"directives/{name}.yaml": {"description": f"Write {language} well"}
            for name, language in languages.items()
        }
    )
    assert find_names(repo, text) == [expected]
