grep -q "^# " site/page.md
