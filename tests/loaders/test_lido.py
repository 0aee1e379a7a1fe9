RECORD = """<l:lido><l:lidoRecID>rec-{n}</l:lidoRecID><l:descriptiveMetadata>
<l:objectIdentificationWrap>
 <l:titleWrap><l:titleSet><l:appellationValue l:pref="alternate">Hieronymus</l:appellationValue>
  <l:appellationValue l:pref="preferred">Jérôme</l:appellationValue></l:titleSet></l:titleWrap>
 <l:repositoryWrap><l:repositorySet><l:repositoryName><l:legalBodyName><l:appellationValue>Museum</l:appellationValue>
  </l:legalBodyName></l:repositoryName><l:workID>0{n}</l:workID></l:repositorySet></l:repositoryWrap>
</l:objectIdentificationWrap>
<l:eventWrap>
 <l:eventSet><l:event><l:eventType><l:term>Acquisition</l:term></l:eventType>
  <l:eventActor><l:displayActorInRole>Donor</l:displayActorInRole></l:eventActor>
  <l:eventDate><l:displayDate>1950</l:displayDate></l:eventDate></l:event></l:eventSet>
 <l:eventSet><l:event><l:eventType><l:term>Herstellung</l:term></l:eventType>
  <l:eventActor><l:displayActorInRole>Dürer</l:displayActorInRole></l:eventActor>
  <l:eventDate><l:displayDate>um 1496</l:displayDate></l:eventDate></l:event></l:eventSet>
</l:eventWrap>
<l:subjectSet><l:subject><l:subjectConcept><l:conceptID l:source="Iconclass">11 H (JEROME) 3 6</l:conceptID>
 <l:term>lion</l:term><l:term l:addedSearchTerm="yes">saints</l:term></l:subjectConcept></l:subject></l:subjectSet>
</l:descriptiveMetadata><l:resourceSet>
 <l:resourceRepresentation l:type="image_thumb"><l:linkResource>small.jpg</l:linkResource></l:resourceRepresentation>
 <l:resourceRepresentation><l:linkResource> full.jpg </l:linkResource></l:resourceRepresentation>
</l:resourceSet></l:lido>"""
WRAP = f'<l:lidoWrap xmlns:l="http://www.lido-schema.org">{RECORD.format(n=1)}{RECORD.format(n=2)}</l:lidoWrap>'


def test_a_wrap_of_records(loaded, write):
    path = write("a.xml", ('<?xml version="1.0" encoding="ISO-8859-1"?>' + WRAP).encode("latin-1"))
    records, errors = loaded(path)
    assert ([record.artwork.id for record in records], errors) == (["Museum/01", "Museum/02"], [])
    work = records[0].artwork
    assert (work.title, work.artist, work.earliest, work.subjects) == (
        "Jérôme",
        "Dürer",
        1496,
        ("11H(JEROME)36", "lion"),
    )
    assert [picture.location for picture in records[0].pictures] == [str(path.with_name("full.jpg"))]


def test_a_truncated_file_keeps_its_whole_records(loaded, write):
    records, (error,) = loaded(write("a.xml", WRAP[:-100]))
    assert len(records) == 1 and "a.xml: not well-formed XML" in error


def test_entities_are_refused(loaded, write):
    records, (error,) = loaded(write("a.xml", '<!DOCTYPE x [<!ENTITY a "b">]>' + WRAP.replace("lion", "&a;")))
    assert not records and "declares entities" in error
