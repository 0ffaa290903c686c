"""The smallest AIFP records, with any fields added."""


def directive(name, /, **fields):
    return {"name": name, "description": "Do it.", **fields}


def flow(source, target, key=None, value=None, **fields):
    return {
        "from_directive": source,
        "to_directive": target,
        "condition_key": key,
        "condition_value": value,
        **fields,
    }


def helper(name, *links, **fields):
    return {"name": name, "purpose": "Help.", "used_by_directives": list(links), **fields}


def link(name, **fields):
    return {"directive_name": name, **fields}
