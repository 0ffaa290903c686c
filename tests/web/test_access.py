"""Who is answered, and what the answer lets a browser do."""

import httpx
import pytest

from tests.web.conftest import TOKEN


@pytest.mark.parametrize("path", ["/", "/static/style.css", "/changes", "/absent", "/library/"])
def test_nothing_is_served_without_the_token(ui, path):
    responses = [ui.client.get(ui.origin + path + query) for query in ("", "?token=", "?token=é")]
    assert {(response.status_code, response.text[:12]) for response in responses} == {
        (403, "Open the URL")
    }


def test_a_page_sets_no_cookie_that_another_port_would_get(ui):
    ui.get("/")
    assert not ui.client.cookies


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.invalid"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": "null", "Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(ui, headers):
    statuses = [
        ui.client.request(method, ui.url(), headers=headers).status_code
        for method in ("GET", "POST")
    ]
    assert statuses == [403, 403]


def test_localhost_is_a_name_of_the_server(ui):
    host = f"localhost:{ui.site.port}"
    response = ui.client.get(ui.url(), headers={"Host": host, "Origin": f"http://{host}"})
    assert response.status_code == 200


def test_every_kind_of_answer_has_the_strict_headers(ui):
    for url in (ui.url(), ui.url("/absent"), ui.url("/static/script.js"), ui.origin):
        headers = ui.client.get(url).headers
        policy = headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert headers["referrer-policy"] == "no-referrer"


def test_a_trailing_slash_leads_to_the_page_with_its_token(ui):
    response = ui.client.get(ui.url("/library/"))
    assert httpx.URL(response.headers["location"]).params["token"] == TOKEN
