skill: skills/title
