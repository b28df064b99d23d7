use iga_demonstrations::{Choice, Error, Log, propose};

use crate::wants;

fn proposed(csv: &str) -> Result<String, Error> {
    Ok(propose(vec![Log::from_csv("walk.csv", csv)?], &Choice::default())?.text)
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    for csv in [
        "key,far\n0,4.5\n1,5.5\n1,2.5\n1,0.25\n",
        "\u{feff}key,far\r\nFALSE,4.5\r\nTRUE,5.5\r\n\r\nTRUE,2.5\r\nTRUE,0.25\r\n,\r\n",
        "key;far\n0;4,5\n1;5,5\n1;2,5\n1;0,25",
        "Tuesday's walk\t\n\nkey\tfar\nno\t4.5\nyes\t5.5\nyes\t2.5\nyes\t2.5e-1\n",
        ",key,far,\n0,0,4.5,\n1,1,5.5,\n2,1,2.5,\n3,1,0.25,\n",
        "# key, far\n0, 4.5\n1, 5.5\n# a pause\n1, 2.5\n1, 0.25\n",
        "\"key\",\"far\",note\r0,4.5,\"go, now\"\r1,5.5,\r1,2.5,\r1,0.25,\r",
    ] {
        let text = proposed(csv).unwrap();
        assert_eq!(
            wants(&text),
            ["reach key", "then reach far below 0.4 weight 2"],
            "{csv:?}"
        );
    }
}

#[test]
fn lives_are_divided_by_their_endings_or_their_numbers() {
    for csv in [
        "key,Terminated\n0,0\n1,1\n0,0\n0,0\n1,1\n0,0\n",
        "key,done\n0,\n1,yes\n0,\n0,\n1,\n",
        "key,episode\n0,7\n1,7\n0,8\n0,8\n1,8\n",
    ] {
        assert!(
            proposed(csv)
                .unwrap()
                .contains("Demonstrations: 2, of 1 to 2 steps")
        );
    }
}

#[test]
fn a_mistake_in_a_file_is_pointed_at() {
    for (csv, words) in [
        ("", "no life of two rows"),
        ("0,4\n1,3\n", "line 1 should name the columns"),
        (
            "key,far\r\n0,4\r\n\r\n1,3 m\r\n",
            "`far` has `3 m` on line 4 of walk.csv",
        ),
        (
            "key,far\n0,\"4,5\"\n1,\"3,5\"\n",
            "`far` has `4,5` on line 2",
        ),
        ("key;far\n0;4.5\n1;1,234\n", "`far` has `1,234` on line 3"),
        ("key,far\n0,4\n1,3,5\n1,2\n", "line 3 has 3 cells"),
        ("key,key\n0,4\n1,3\n", "two columns called `key`"),
        (
            "key,episode\n0,\n1,1\n1,1\n",
            "`episode` is blank on line 2",
        ),
        (&"x,".repeat(20_000), "limit of 10000 cells"),
    ] {
        let error = proposed(csv).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn text_and_gaps_are_left_out_and_a_garbled_column_can_be() {
    let csv = "key,when,far,price\n0,2024-01-02 10:00,4,$3\n1,2024-01-02 10:01,,$4\n";
    let choice = Choice {
        ignore: vec!["price".into()],
        ..Choice::default()
    };
    let text = propose(vec![Log::from_csv("walk.csv", csv).unwrap()], &choice)
        .unwrap()
        .text;
    assert!(text.contains("when: holds text") && text.contains("far: is blank on line 3"));
    assert!(text.contains("Check: far is left out because it is blank on line 3"));
}
