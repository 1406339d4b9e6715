"""The workbench behind a TLS proxy. It needs nginx and openssl on the PATH."""

import shutil
import socket
import subprocess
import time

from playwright.sync_api import expect

NAME = "ward.test"
SETTINGS = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:%d ssl; ssl_certificate site.pem; ssl_certificate_key site.key;
    location / { proxy_pass %s; proxy_set_header Host $http_host; }
  }
}
"""


def test_a_file_is_edited_through_a_tls_proxy(playwright, serve, tmp_path, rules):
    (path := tmp_path / "mine.yaml").write_text(rules, "utf-8")
    certify = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -keyout site.key -out site.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    resolving = [f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server"]
    with serve("demo:smoking", "--label", "label", "--rules", path, "--allow-host", NAME) as server:
        (tmp_path / "nginx.conf").write_text(SETTINGS % (port, server.url))
        proxy = subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=resolving)
        try:
            while proxy.poll() is None and not (tmp_path / "nginx.pid").exists():
                time.sleep(0.05)
            page = browser.new_page(ignore_https_errors=True)
            page.goto(f"https://{NAME}:{port}/?token={server.token}")
            expect(page.locator("#scores")).to_contain_text("Macro F1")
            page.fill("#rules", rules + "# mine\n")
            page.click("#save")
            expect(page.locator("#state")).to_have_text("Saved")
            assert page.url.startswith(f"https://{NAME}:{port}/workbench")
        finally:
            browser.close()
            proxy.terminate()
    assert path.read_text("utf-8") == rules + "# mine\n"
