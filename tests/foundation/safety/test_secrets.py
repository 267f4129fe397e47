"""The secrets here are invented, and joined from pieces so that no scanner takes them for real."""

import json

import pytest

from foundation.safety.secrets import MASK, find, mask

RANDOM = "Zq8vN2kLp4Xw7Rt1Yb5Mc9Hd3Fg6Js0Ae2Ui"
PEM = "-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{RANDOM}\n{RANDOM}"

HIDDEN = [
    *(
        ("use {} here", prefix + RANDOM)
        for prefix in ("sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "glpat-", "hf_")
    ),
    *(("({})", prefix + RANDOM) for prefix in ("xoxb-12-", "AIza", "sk_live_", "npm_", "gsk_")),
    ("use {} here", "signoff_" + "0a1b2c" * 8),
    ("id {}", "AKIA" + "Q3EXAMPLE7KEYID2"),
    ("密钥{}请保管", "sk-" + RANDOM),
    ("cookie={};", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
    ("key:\n{}\nnext", PEM + "\n-----END OPENSSH PRIVATE KEY-----"),
    ("clipped {}\n[…]", PEM),
    ("postgres://app:{}@db/shop", "s3cr@t"),
    ("redis://:{}@cache:6379", "opensesame"),
    ("Authorization: Bearer {}", RANDOM),
    ("export AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY"),
    ('{{"api_key": "{}"}}', RANDOM),
    ("GLM_API_KEY={}", "f" + "0a1b2c3d" * 4 + "." + RANDOM[:16]),
    ("https://x.example/?token={}&page=2", RANDOM),
    ("DB_PASSWORD={}", "swordfish"),
    ("My password is {}. Thanks", "hunter22"),
    ("the password for staging is {}", "Tr0ub4dor!"),
    ("我的密码是{}，别外传", "abc12345"),
    ("mysql -u root -p{} shop", "rootpw1"),
    ("curl -u admin:{} https://x.example", "letmein"),
    ("İstanbul password: {}", "hunter22"),
    *(
        (template, "Mar1gold42")
        for template in (
            "Sign in to the console as root with password {}",
            "use the password {} for the test box.",
            "pw {}",
            "the wifi pw is {}, by the way",
            "user ana, PW: {}",
            "username ana pass {}",
            "I changed my password to {} yesterday",
            "The password for the NAS is now {}.",
            "my password's {}",
            "Log in with ana / {}",
            "login as ana@example.com:{}",
            "the creds are ana/{}",
            "use ana/{} to log in",
            "password for ana: {}",
            "put {} as the password",
            "{} is my wifi password",
            "Mein Passwort ist {}.",
            "パスワードは{}です",
            "用密码{}登录测试环境",
            "数据库密码改成了{}，记一下",
            "密碼 {}",
            "账号 admin 口令 {}",
        )
    ),
    ("with password {} please", "P@ssword"),
    ("with password {} please", "blue_Heron7"),
    ("with password {} please", "2fast4you"),
    ("with password {} please", "Summer-2031"),
    ("with password {} please", "9lives"),
    ("with password '{}' please", "marigold"),
    ("My password is {}.", "marigold"),
    ("the staging password is {}", "plum-tree-river"),
    ("My password is {}", "@lpine42"),
    ("my passphrase is “{}”", "plum tree river stone"),
    ("我的密码是{}", "marigold"),
    *(
        (template, "4071")
        for template in (
            "My PIN is {}.",
            "card pin {}",
            "{} is my PIN",
            "PIN: {}",
            "the PIN for my bank card is {}",
            "My pin number's {}",
            "I changed my PIN to {}",
            "The door code is {}, if you need it",
            "gate code {}",
            "The code for the front door is {}.",
            "our alarm code was changed to {}",
            "The safe combination is {}",
            "my phone's passcode is {}",
            "the password is {}",
            "我的PIN码是{}",
            "我的 PIN 是 {}。",
            "门禁密码{}",
            "门禁码是{}别忘了",
            "银行卡密码为{}",
        )
    ),
    ("the door code is {}", "4071#"),
    ("the garage code is {}.", "40-71-22"),
    ("the verification code is {}", "407 122"),
    ("CVV {}", "407"),
]


@pytest.mark.parametrize(("template", "secret"), HIDDEN)
def test_a_secret_is_masked_and_nothing_else_is(template, secret):
    masked = mask(template.format(secret))
    assert masked == template.format(MASK)
    assert mask(masked) == masked


@pytest.mark.parametrize(("template", "secret"), HIDDEN)
def test_masking_encoded_json_leaves_it_valid(template, secret):
    encoded = json.dumps({"output": "line\n" + template.format(secret)}, ensure_ascii=False)
    assert secret not in json.loads(mask(encoded))["output"]


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "the task-runner-for-long-integration-tests and sk-learn-pipeline-for-text",
        "password: string",
        "private_key: Ed25519PrivateKey",
        "password = request.POST['password']",
        "token = secrets.token_urlsafe(32)",
        "api_key = settings.OPENAI_API_KEY",
        "API_KEY=${API_KEY}",
        "API_KEY=your-api-key-here",
        "secret: production-database-credentials",
        "max_tokens: 4096, input_token: 123456",
        "The password is required.",
        "My password is wrong.",
        "my password is expired, and my password manager is slow",
        "Our admin password is stored in the vault.",
        "hash the password with argon2id, not the password sha256 digest",
        "send the password base64-encoded",
        "make the password 12-character or longer, the password 1000 times",
        "fix the password reset in password auth.v2.ts, see password #1234 and password AUTH-123",
        "add a password input_v2 field, and a password 'Forgot it?' link",
        "the password e2e-tests pass, and the user tests pass 100% and pass oauth2 through",
        "pin the version to 18.2.0, pin to 2024, pin it to 4071abc and pin 3.11",
        "connect GPIO pin 13; the PIN is 6 digits; pin 2024-01-05; spin 1000 times",
        "the exit code is 1234, status code 404, error code: 5001, zip code 94110",
        "the access code is 2000 lines long",
        "run pwd then ls, pwd is /home/ana2/src, pw test login.spec.ts",
        "log in with github/oauth2 or sign in with google and apple",
        "密码是必填的，密码用bcrypt加密，密码 12位以上，密码用sha256哈希，验证码是6位",
        "postgres://user:password@localhost/db",
        "https://example.com:8080/a@b",
        "if line.startswith('-----BEGIN PRIVATE KEY-----'):",
    ],
)
def test_code_and_prose_are_left_alone(text):
    assert find(text) == []
