def test_a_fragment_request_with_a_broken_address_still_leads_to_sign_in(client, project):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://[/p/acme/"}

    assert client.get("/p/acme/", headers=headers)["HX-Redirect"].startswith("/sign-in/")
