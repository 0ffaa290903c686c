"""A value that is filled into a command never becomes code, a program or an option."""

import shlex

import pytest

from syncd.effects.arguments import fill_arguments
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError
from syncd.effects.trust import Command

AWKWARD = 'test_a[it\'s 1-2]; $(touch x) `y` "z"\n'

# A plain word is data in these, and anything more would be code.
INSIDE_CODE = [
    "sh -c 'echo ${t}'",
    "bash --noprofile --norc -eo pipefail -c 'echo ${t}'",
    "bash -e -u -o pipefail -c 'echo ${t}'",
    "bash -cl 'echo ${t}'",
    "bash -co pipefail 'echo ${t}'",
    "bash -c -e -- 'echo ${t}'",
    "bash --rcfile ./rc -ic 'echo ${t}'",
    "/usr/local/bin/bash-5.2 -c 'echo \"${t}\"'",
    "BASH.EXE -c 'echo ${t}'",
    "env -i A=b sudo -u me timeout -s KILL 5 nice -n 1 nohup busybox ash -c 'echo ${t}'",
    "env -S 'sh -c' 'echo ${t}'",
    "xargs -n 1 sh -c 'echo ${t}'",
    "find . -exec sh -c 'echo ${t}' ;",
    "docker run --rm -v a:b alpine sh -c 'echo ${t}'",
    "docker run --rm python sh -c 'echo ${t}'",
    "uv run --with x python3.12 -W ignore -Ic 'print(\"${t}\")'",
    "sudo -u git sh -c 'echo ${t}'",
    "ssh host 'echo ${t}'",
    "npx -c 'echo ${t}'",
    "ssh -p 22 host echo ${t}",
    "su me -c 'echo ${t}'",
    "flock lock -c 'echo ${t}'",
    "watch echo ${t}",
    "node -r ./setup.js -p '\"${t}\"'",
    "perl -wle 'print \"${t}\"'",
    "ruby -I lib/ -e 'puts \"${t}\"'",
    "php -d a=b.c -r 'echo \"${t}\";'",
    "awk 'BEGIN { print \"${t}\" }'",
    "sed -n '/${t}/p' file",
    "sed -e p -e 's/a/${t}/'",
    "pwsh -NoProfile -Command Write-Output ${t}",
    "cmd /c echo ${t}",
    "make test NAME=${t}",
    "env T=${t} make test",
    "env T=${t} timeout 5 /usr/bin/gmake",
    "env T=${t} sh -c 'cd a && make test'",
    "env T=${t} cmake --build .",
    "docker run -e T=${t} image just test",
    "unheard-of-wrapper T=${t} make",
    "sh -c 'T=\"$1\" make test' sh ${t}",
    "sh -c 'export T=\"$1\"; make test' sh ${t}",
    "sh -c 'set -a; for T; do make; done' sh ${t}",
    "git rebase -x 'echo ${t}'",
    "git submodule foreach echo ${t}",
    "tar --to-command='echo ${t}' -xf a.tar",
    "unheard-of-shell -c 'echo ${t}'",
    "unheard-of-shell -ec ${t}",
    "unheard-of-runner 'echo ${t}'",
    "unheard-of-wrapper --flag sh -c 'echo ${t}'",
    "sh wrapper.sh bash -c 'echo ${t}'",
    "sh -c 'sh -c \"echo $1\"' sh ${t}",
    "sh -c 'ssh host echo \"$1\"' sh ${t}",
    "sh -c 'find . -name $1' sh ${t}",
    "perl -ne print ${t}",
    "python ${t}",
]
# Even a plain word would be run in these.
AS_CODE = [
    "${t}",
    "./${t}",
    "env ${t}",
    "env -i ${t} x",
    "timeout 5 ${t}",
    "sudo -u me ${t}",
    "xargs ${t}",
    "busybox ${t}",
    "npx ${t}",
    "uv run ${t}",
    "docker run --rm alpine ${t}",
    "docker run --entrypoint sh a.io/b -c ${t}",
    "find . -exec ${t} ;",
    "ssh host ${t}",
    "env -S ${t}",
    "env '-Secho ${t}'",
    "env --split-string=${t}",
    "env BASH_ENV=${t} bash x.sh",
    "env T=${t} sh -c 'eval \"$T\"'",
    "env T=${t} sh -c '$T'",
    "sh -c ${t}",
    "sh -c 'cd a && ${t}'",
    "sh -c 'echo \"$(${t})\"'",
    "sh -c 'if ${t}; then :; fi'",
    "sh -c 'echo \"${t}'",
    "sh -c 'eval \"$1\"' sh ${t}",
    "sh -c '\"$@\"' sh ${t}",
    "sh -c 'exec \"$0\"' ${t}",
    "sh -c 'a=$1; b=$a; $b' sh ${t}",
    "sh -c 'echo \"$1\" | sh' sh ${t}",
    "sh -c 'echo \"$1\" | xargs -I% sh -c %' sh ${t}",
    "sh -c 'for x; do $x; done' sh ${t}",
    "bash -c 'printf -v \"$1\" x' sh ${t}",
    "sh -c '. \"$1\"' sh ${t}",
    "sh -c 'python -c \"$1\"' sh ${t}",
    "bash -c 'sh <<< \"$1\"' sh ${t}",
    "bash -c 'echo $(( $1 ))' sh ${t}",
    "python -c 'print(${t})'",
    "python -c${t}",
    "python -m ${t}",
    "python -m timeit ${t}",
    "python -c 'import os, sys; os.system(sys.argv[1])' ${t}",
    "node --eval=${t}",
    "deno eval ${t}",
    "perl -e 1 -e ${t}",
    "perl -M${t} x.pl",
    "awk ${t}",
    "awk -F , ${t} file",
    "awk -v c=${t} 'BEGIN { system(c) }'",
    "sed s/a/b/${t}",
    "sed 's/a/${t}/e'",
    "pwsh -c ${t}",
    "sqlite3 db ${t}",
    "git ${t}",
    "git -c core.pager=${t} log",
    "git fetch --upload-pack=${t}",
    "make --eval ${t}",
    "sh -c 'python save.py \"$1\" s.sh; sh s.sh' sh ${t}",
    "sh -c 'echo \"$1\" > s.sh; sh s.sh' sh ${t}",
    "sh -c '(echo \"$1\") >> s; chmod +x s; ./s' sh ${t}",
    "sh -c 'echo \"$1\" | tee s.py; timeout 5 python s.py' sh ${t}",
    "sh -c 'echo \"$1\" > s; . ./s' sh ${t}",
    "sh -c 'echo \"$1\" > s; $(cat s)' sh ${t}",
    "sh -c 'echo \"$1\" > Makefile; make' sh ${t}",
    "sh -c 'echo \"$1\" | make -f -' sh ${t}",
    "sh -c 'f() { sh s; }; echo \"$1\" > s; f' sh ${t}",
    "sh -c 'save \"$1\" s.sh; bash -e ./s.sh' sh ${t}",
    "env T=${t} sh -c 'echo \"$T\" > s.sh; sh s.sh'",
    "pytest -${t}",
    "pytest --${t}",
]
AS_DATA = [
    "sh .syncd/run-test.sh ${t}",
    "bash -eo pipefail check.sh ${t}",
    "sh check.sh -c ${t}",
    "./notify.sh 'Door: ${t}'",
    "${SYNCD_ROOT}/check ${t}",
    "pytest -k ${t}",
    "pytest tests/a.py::${t}",
    "python3 -m pytest -q -k ${t}",
    "python -m tools.check -e ${t}",
    "python -u check.py --name ${t}",
    "python -c 'import sys; print(sys.argv[1])' ${t}",
    "node -e 'console.log(process.argv[1])' ${t}",
    "uv run --frozen pytest -k ${t}",
    "env A=b timeout 5 some-tool ${t}",
    "env NAME=${t} sh -c 'echo \"$NAME\"'",
    "docker run --rm image pytest -k ${t}",
    "npm test -- ${t}",
    "cargo run -- ${t}",
    "go test -run ${t} ./...",
    "sh -c 'x \"$1\"' sh ${t}",
    "env -i sh -c 'x \"$1\"' sh ${t}",
    "sh -c 'cd \"$1\" && make test | tee log' sh ${t}",
    "npx --yes jest -t ${t}",
    "sh -c 'printf %s \"$1\" > out 2>&1' sh ${t}",
    'bash -eo pipefail -c \'name=$1; exec "$PYTHON" -m pytest -k "$name" | tee log\' sh ${t}',
    'sh -c \'[ -f "$1" ] && notify "Saw $1"\' sh ${t}',
    "sh -c 'make build && pytest -k \"$1\" | tee log' sh ${t}",
    'sh -c \'python a.py "$1" >/dev/null 2>&1 && python b.py "$1" > log\' sh ${t}',
    "sh -c 'echo \"$1\" > name; grep -f name list' sh ${t}",
    "env T=${t} pytest -k make",
    "test -e ${t}",
    "grep -c ${t} file",
    "echo 'rang in ${t}'",
    "awk -v name=${t} '$1 == name'",
    "sed -n 1p ${t}",
    "git -C . commit -m 'Fix ${t}'",
    "find . -name ${t}",
    "pwsh -NoProfile -File check.ps1 ${t}",
    "some-tool --name=${t}",
]


def fill(line, value):
    command = Command(shlex.split(line), {})
    return fill_arguments(command, Place("/folder", "/folder", values={"t": value}))


def is_passed_on(line, value):
    try:
        return any(value in argument for argument in fill(line, value))
    except EffectError:
        return False


@pytest.mark.parametrize("line", INSIDE_CODE)
def test_code_takes_only_a_plain_word(line):
    values = ["word", "x; touch y", "$(y)", "x'", 'x"', "x\ny", "x|y", "x -exec y", "-x"]
    assert [value for value in values if is_passed_on(line, value)] == ["word"]


@pytest.mark.parametrize("line", AS_CODE)
def test_no_text_is_run(line):
    assert not is_passed_on(line, "word")


@pytest.mark.parametrize("line", AS_DATA)
def test_data_takes_any_text(line):
    assert is_passed_on(line, AWKWARD)


@pytest.mark.parametrize(
    "line",
    ["pytest ${t}", "pytest -q ${t}", "env -- pytest ${t}", "npm test -- ${t}", "sh x.sh ${t}"],
)
@pytest.mark.parametrize("value", ["-p", "--plugin=x", "-0e1;x"])
def test_a_value_is_no_option(line, value):
    assert not is_passed_on(line, value)


@pytest.mark.parametrize("line", ["grep -- ${t}", "grep -e ${t}", "some-tool --name=${t}"])
def test_a_value_may_start_with_a_dash_where_no_option_can_stand(line):
    assert is_passed_on(line, "--x")


@pytest.mark.parametrize("value", ["/bin/x", "../x.py", "data:text/javascript,x"])
def test_a_script_that_a_value_names_is_inside_the_folder(value):
    assert not is_passed_on("node ${t}", value)


@pytest.mark.parametrize("value", [3, "3"])
def test_a_number_may_stand_in_code(value):
    assert fill("python -c 'exit(${t})'", value)[-1] == "exit(3)"


def test_endless_wrappers_are_refused():
    assert not is_passed_on("env " * 600 + "echo ${t}", "word")
