from playwright.sync_api import expect

from tests.browser.card import Card, values


def upload(page, name, text):
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode("gbk")}
    )


def choose(page, box, option):
    page.get_by_role("combobox", name=box).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_from_an_upload_to_the_first_label(serve, visit, exported):
    server = serve()
    page = visit(server.link)
    upload(page, "评测.csv", "id;问题;输出文本;检索内容\n007;备份保留多久？;三十五天。;保留三十五天。\n")
    expect(page.get_by_test_id("question")).to_have_text("备份保留多久？")
    choose(page, "The system's answer", "输出文本")
    expect(page.locator(".claim")).to_contain_text("三十五天。")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("read as a run")
    page.get_by_role("button", name="Start reviewing").click()
    card = Card(page, server).ready()
    expect(card.item.locator(".question .id")).to_have_text("007")
    card.press("1")
    card.saved()
    assert list(values(exported("labels")).values()) == ["relevant"]
    assert exported("run", run="评测")[0]["answer"] == "三十五天。"


def test_an_unclear_file_asks_and_a_bad_one_says_why(serve, visit, exported):
    page = visit(serve().link, locale="zh-CN")
    upload(page, "qa.csv", "question,answer\nQ,A\nR,B,![x](http://127.0.0.1:1/x.png)\n")
    expect(page.get_by_test_id("stAlert")).to_contain_text("第 3 行")
    page.reload()
    upload(page, "qa.csv", "question,answer\nQ,A\n")
    expect(page.get_by_test_id("stAlert")).to_contain_text("可能是参考答案")
    page.get_by_test_id("stRadio").get_by_text("问题", exact=True).click()
    page.get_by_role("button", name="导入", exact=True).click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("新增问题：1")
    assert exported("gold")[0]["ground_truth_answer"] == "A"
